"""Reads an advisory exported as Markdown or HTML. It checks the visible text, not a hidden copy."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import unescape

from verifier import limits
from verifier.errors import BadInput
from verifier.published_advisory import EXPORT_FORMAT
from verifier.readers import loose
from verifier.readers.document import Document
from verifier.readers.exported.exhibits import TOOL, split_at_masks
from verifier.readers.filing import Filing
from verifier.readers.loose import BadResult
from verifier.report import Discovery, Run
from verifier.text import split_lines, storable, visible

FORMAT = EXPORT_FORMAT

_EXPORT_MARKER = re.compile(rb'(<!-- |name="generator" content=")' + EXPORT_FORMAT.encode())
_PLACE = re.compile(r"### \d+\. (\w+): (`+)(.+)\2(?:, lines? (\d+)(?:-(\d+))?)?")
_ISOLATES = "\u2067\u2068\u2069"
_HASH = re.compile(r"SHA-256 of the file: `(\w+)")
_PARTS = re.compile(
    r'<(?:p class="(?P<name>name)"|(?P<title>h[12]) class="title"|span class="(?P<severity>severity) \w+"'
    r'|span class="(?P<role>role)"|code class="(?P<path>path)"|span class="(?P<lines>at)"'
    r'|div class="cited"><span>\d+</span><(?P<line>code)|pre class="(?P<quote>claimed)"|code class="(?P<hash>hash)")'
    r">(?P<text>[^<]*+(?>(?:</?b\b[^<>]*+>[^<]*+)*))"
)


@dataclass
class _ExportedExhibit:
    role: str
    path: str = ""
    place: tuple[str | None, ...] = (None, None)
    lines: list[str] = field(default_factory=list)
    sha256: str = ""


@dataclass
class _ExportedAdvisory:
    name: str
    title: str = ""
    severity: str = ""
    exhibits: list[_ExportedExhibit] = field(default_factory=list)


def matches(document: Document) -> bool:
    return bool(_EXPORT_MARKER.search(document.data[:2000]))


def read(documents: list[Document]) -> list[Run]:
    filing = Filing(documents[0].name)
    for document in documents:
        filing.name, text = document.name, storable(document.data.decode())
        is_markdown = text.lstrip().startswith(f"<!-- {FORMAT}")
        if not ("</html>" in text[-2000:] or (is_markdown and re.search("THIS-FILE|nothing to report", text[-300:]))):
            raise BadInput(f"{document.name} is cut off: its last lines are missing.")
        advisories = list(_markdown(text) if is_markdown else _html(text))
        if not advisories:
            raise BadInput(f"{document.name} is an export that holds no advisory, so there is nothing to prove.")
        for advisory in advisories:
            try:
                filing.add(_discovery(advisory))
            except BadResult as fault:
                filing.skip(f"{advisory.name} {fault}")
    filing.warn(
        "only the cited lines were proved. To check the words around them against the digest, use the JSON export"
    )
    return [filing.run(TOOL, FORMAT)]


def _discovery(advisory: _ExportedAdvisory) -> Discovery:
    exhibits = (
        exhibit
        for each in advisory.exhibits
        for exhibit in split_at_masks(
            each.role,
            _restore_hidden_characters(each.path),
            loose.lines(*each.place),
            _restore_hidden_characters("\n".join(each.lines)),
            each.sha256,
        )
    )
    severity = loose.severity(advisory.severity)
    if severity is None:
        raise BadResult("has no severity")
    return Discovery(id=loose.name(advisory.name), title=advisory.title, severity=severity, exhibits=tuple(exhibits))


def _markdown(text: str) -> Iterator[_ExportedAdvisory]:
    """User text has a heading only inside a fence, and no fence inside an exhibit. The rest is the export's own."""
    advisory, current, fence = None, None, ""
    for line in split_lines(text):
        if fence:
            if line.rstrip() == fence:
                fence = ""
            elif current:
                current.lines.append(line)
        elif opening := re.fullmatch("(`{3,})[^`]*", line):
            fence = opening[1]
        elif line.startswith("# "):
            name, _, title = line[2:].partition(": ")
            yield (advisory := _ExportedAdvisory(name, re.sub(r"\\(.)", r"\1", title.strip(_ISOLATES))))
            current = None
        elif not advisory:
            continue
        elif place := _PLACE.fullmatch(line.rstrip()):
            advisory.exhibits.append(current := _ExportedExhibit(place[1], place[3].strip(), place.group(4, 5)))
        elif line.startswith("#"):
            current = None
        elif severity := re.match(r"\*\*Severity: (\w+)", line):
            advisory.severity = advisory.severity or severity[1]
        elif current and (stated := _HASH.search(line)):
            current.sha256 = stated[1]


def _html(text: str) -> Iterator[_ExportedAdvisory]:
    """Parses the parts of `templates/publishing/advisory.html`, in order. User text is escaped, so holds no `<`."""
    advisory, current = None, None
    for part in _PARTS.finditer(text):
        words = unescape(re.sub("<[^<>]*>", "", part["text"]))
        if part["name"]:
            yield (advisory := _ExportedAdvisory(words))
            current = None
        elif not advisory:
            continue
        elif part["title"]:
            advisory.title = words.strip(_ISOLATES)
        elif part["severity"]:
            advisory.severity = advisory.severity or words
        elif part["role"]:
            advisory.exhibits.append(current := _ExportedExhibit(words))
        elif not current:
            continue
        elif part["path"]:
            current.path = words
        elif part["lines"]:
            current.place = (*re.findall(r"\d+", words), None, None)[:2]
        elif part["hash"]:
            current.sha256 = words
        elif len(current.lines) < limits.QUOTE_LINES:  # Past that, a long range's lines are context.
            current.lines.append(words)


def _restore_hidden_characters(text: str) -> str:
    """Turns `<U+200B>` and the like back into the hidden characters that an export spelled out."""

    def character(spelled: re.Match[str]) -> str:
        hidden = chr(int(spelled[1], 16))
        return hidden if visible(hidden) == spelled[0] else spelled[0]

    return re.sub(r"<U\+([0-9A-F]{4,5})>", character, text)
