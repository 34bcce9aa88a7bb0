"""Markdown, to paste into a mail or a vendor's form. `verifier.readers.exported` reads its exhibits back."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from findings.evidence.exhibits import FindingExhibit
from findings.publishing.exports import sentences
from findings.publishing.exports.entries import ExportEntry
from findings.publishing.exports.selection import ExportSelection
from verifier.published_advisory import EXPORT_FORMAT
from verifier.text import one_line, visible

# An underscore inside a word is no markup, and nor is an ampersand that starts no entity.
_INLINE = re.compile(r"[\\`*\[\]<|~$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
_LINE_START = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[#>+=:-]))")
HOW_TO_CHECK = "To check the exhibits against your own copy of the source, with no account:"


def write(selection: ExportSelection) -> Iterator[str]:
    yield f"<!-- {EXPORT_FORMAT} -->\n"
    if left_out := sentences.left_out(selection.stated_left_out):
        yield f"\n{left_out}\n"
    any_entry = False
    for entry in selection.entries():
        any_entry = True
        yield "\n" + "\n\n".join(_blocks(entry)) + "\n\n---\n"
    yield (
        f"\n{HOW_TO_CHECK} `proofdesk check THIS-FILE --source FOLDER`\n"
        if any_entry
        else f"\nThere is nothing {'else ' * bool(left_out)}to report.\n"
    )


def details(entry: ExportEntry) -> str:
    """Without the title, for formats that have a field for it."""
    return "\n\n".join(list(_blocks(entry))[1:])


def _blocks(entry: ExportEntry) -> Iterator[str]:
    advisory = entry.advisory
    yield f"# {entry.name}: " + re.sub("#$", r"\\#", escape_inline(advisory.title))
    for notice in filter(None, (sentences.unpublished(entry), *sentences.notices(entry))):
        yield _prefixed("> ", f"**{escape_inline(notice.heading)}.** {escape_paragraphs(notice.text)}", "> ")
    corrected = f", corrected to {entry.severity}" if entry.severity != advisory.severity else ""
    yield f"**Severity: {advisory.severity}{corrected}.** {sentences.confirmation(advisory)}."
    yield _pairs(sentences.facts(entry))
    yield from _section("Summary", escape_paragraphs(advisory.summary) if advisory.summary != advisory.title else "")
    yield from _section("Preconditions", _list(advisory.preconditions))
    steps = "\n".join(f"{number}. {escape_paragraphs(step)}" for number, step in enumerate(advisory.steps, 1))
    yield from _section("Steps to reproduce", steps, advisory.proof and _fenced(advisory.proof))
    yield from _section("Evidence", *(_exhibit(number, each) for number, each in enumerate(entry.exhibits, 1)))
    yield from _section(
        "Runtime tests", "\n\n".join(_result(n, sentences.result(r)) for n, r in enumerate(advisory.results, 1))
    )
    yield from _section("Suggested fix", escape_paragraphs(advisory.fix))
    rationale = advisory.verdict.rationale if advisory.verdict else ""
    yield from _section("Second opinion", escape_paragraphs(sentences.verdict(advisory)), escape_paragraphs(rationale))
    yield from _section("What was not checked", _list(sentences.not_checked(advisory)))
    yield from _section("Disclosure", _pairs(sentences.disclosure(entry)))
    yield from _section("Review", _pairs(sentences.signatures(entry)))


def _section(heading: str, *blocks: str) -> list[str]:
    return [f"## {heading}", *filter(None, blocks)] if any(blocks) else []


def _result(number: int, pairs: sentences.LabelledValues) -> str:
    return f"### Test {number}\n\n{_pairs(pairs)}"


def _exhibit(number: int, cited: FindingExhibit) -> str:
    exhibit = cited.exhibit
    lines = exhibit.lines or exhibit.claimed
    place = f", {'line' if lines.start == lines.end else 'lines'} {lines}" if lines else ""
    language = re.sub(r"[^a-z0-9]", "", posixpath.splitext(exhibit.path)[1].lower())
    blocks = (
        f"### {number}. {exhibit.role.label}: {_code(exhibit.path or '(no file)')}{place}",
        escape_paragraphs(exhibit.note),
        _fenced(exhibit.excerpt.text, language) if exhibit.excerpt else "",
        sentences.exhibit_status(cited) + (f" SHA-256 of the file: `{exhibit.sha256}`" if exhibit.status.found else ""),
    )
    return "\n\n".join(filter(None, blocks))


def escape_inline(text: str) -> str:
    return _INLINE.sub(r"\\\g<0>", one_line(text).strip())


def escape_paragraphs(text: str) -> str:
    """Paragraphs and line breaks stay. Nothing else in it becomes markup."""
    paragraphs = (each.split("\n") for each in re.split(r"\n\s*\n", visible(text).strip()))
    return "\n\n".join(
        "  \n".join(_LINE_START.sub(r"\1\\", escape_inline(line)) for line in each) for each in paragraphs
    )


def _prefixed(marker: str, text: str, indent: str = "  ") -> str:
    return marker + text.replace("\n", "\n" + indent)


def _list(texts: Iterable[str]) -> str:
    return "\n".join(_prefixed("- ", escape_paragraphs(text)) for text in texts)


def _pairs(pairs: sentences.LabelledValues) -> str:
    return "\n".join(_prefixed(f"- **{label}:** ", escape_paragraphs(text)) for label, text in pairs)


def _backticks(text: str, at_least: int) -> str:
    """More backticks than any run of them in the text, which therefore cannot close them."""
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])


def _fenced(text: str, language: str = "") -> str:
    return f"{_backticks(text, 3)}{language}\n{visible(text)}\n{_backticks(text, 3)}"


def _code(text: str) -> str:
    padding = " " * ("`" in text)
    return f"{_backticks(text, 1)}{padding}{one_line(text)}{padding}{_backticks(text, 1)}"
