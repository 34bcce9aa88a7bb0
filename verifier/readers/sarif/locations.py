"""SARIF locations as exhibits: URIs become paths, and regions become lines and quotes."""

import re
from urllib.parse import unquote

from verifier.json_value import Json
from verifier.readers import loose
from verifier.report import Columns, Examined, Exhibit, Lines, Span
from verifier.text import split_lines, storable
from verifier.vocabulary import Role

_ROOTED = re.compile(r"[/\\]|[A-Za-z][A-Za-z0-9+.-]*:[/\\]")


class LocationReader:
    def __init__(self, bases: Json, artifacts: Json, flow_steps: Json) -> None:
        self._bases = loose.mapping(bases)
        self._artifacts = [loose.mapping(artifact) for artifact in loose.sequence(artifacts)]
        self._flow_steps = loose.sequence(flow_steps)
        self._paths: dict[tuple[str, str], str] = {}
        self._hashes = {self._path(a.get("location")): digest for a in self._artifacts if (digest := _hash(a))}

    def analysis_targets(self) -> tuple[Examined, ...] | None:
        """Only the role `analysisTarget` states coverage: most tools list just the files that have results."""
        targets = [artifact for artifact in self._artifacts if "analysisTarget" in loose.texts(artifact.get("roles"))]
        return tuple(Examined(path, _hash(a)) for a in targets if (path := self._path(a.get("location")))) or None

    def working_directory(self, invocations: list[dict[str, Json]]) -> str:
        folders = {self._path(each.get("workingDirectory")) for each in invocations}
        return folders.pop() if len(folders) == 1 else ""

    def step(self, value: Json) -> dict[str, Json]:
        """A code flow's step, which can be kept once for the run and named by index."""
        step = loose.mapping(value)
        index = loose.integer(step.get("index"))
        shared = self._flow_steps[index] if index is not None and 0 <= index < len(self._flow_steps) else None
        return loose.mapping(shared) | step

    def exhibit(self, value: Json, role: Role) -> Exhibit | None:
        location = loose.mapping(value)
        physical = loose.mapping(location.get("physicalLocation"))
        if not (path := self._path(physical.get("artifactLocation"))):
            return None
        region = loose.mapping(physical.get("region"))
        lines = _lines(region)
        quote = _snippet(region)
        if "contextRegion" in physical:
            lines, quote = _with_context(lines, quote, loose.mapping(physical["contextRegion"]))
        message = location.get("message") or region.get("message")
        note = loose.text(loose.mapping(message).get("text")) if message else ""
        digest = self._hashes.get(path, "")
        if "properties" in location:  # Our own export says what SARIF has no place for.
            ours = loose.mapping(loose.mapping(location["properties"]).get("proofdesk"))
            role, digest = loose.word(Role, ours.get("role")) or role, loose.sha256(ours.get("sha256")) or digest
        return Exhibit(role, path, lines, quote, note, None if lines else _span(region), digest, _columns(region))

    def _path(self, value: Json) -> str:
        location = loose.mapping(value)
        if "uri" not in location:
            index = loose.integer(location.get("index"))
            if index is not None and 0 <= index < len(self._artifacts):
                location = loose.mapping(self._artifacts[index].get("location"))
        key = loose.text(location.get("uri")), loose.text(location.get("uriBaseId"))
        if key not in self._paths:
            self._paths[key] = _as_path(self._with_base(*key)) if key[0] else ""
        return self._paths[key]

    def _with_base(self, uri: str, base_id: str) -> str:
        seen = set()
        while base_id in self._bases and base_id not in seen and not _ROOTED.match(uri):
            seen.add(base_id)
            base = self._bases[base_id]
            base = base if type(base) is dict else {"uri": base}
            if folder := loose.text(base.get("uri")):
                uri = folder.removesuffix("/") + "/" + uri
            base_id = loose.text(base.get("uriBaseId"))
        return uri


def _as_path(uri: str) -> str:
    path = storable(unquote(uri))
    if path[:5].lower() == "file:":
        path = re.sub(r"^(?://localhost)?/+", "/", path[5:])
    elif "://" in path:
        return loose.line(path)
    return loose.path(re.sub(r"^/(?=[A-Za-z]:)", "", path))


def _hash(artifact: dict[str, Json]) -> str:
    hashes = {key.lower().replace("-", ""): value for key, value in loose.mapping(artifact.get("hashes")).items()}
    return loose.sha256(hashes.get("sha256"))


def _lines(region: dict[str, Json]) -> Lines | None:
    lines = loose.lines(region.get("startLine"), region.get("endLine"))
    if lines and lines.end > lines.start and loose.integer(region.get("endColumn")) == 1:
        return Lines(lines.start, lines.end - 1)  # The end column is exclusive.
    return lines


def _columns(region: dict[str, Json]) -> Columns | None:
    if "startColumn" not in region and "endColumn" not in region:
        return None
    start, end = (loose.integer(region.get(key)) for key in ("startColumn", "endColumn"))
    lines = loose.lines(region.get("startLine"), region.get("endLine"))
    return Columns(start or 1, None if end == 1 and lines.end > lines.start else end) if lines else None


def _span(region: dict[str, Json]) -> Span | None:
    for unit in ("char", "byte"):
        offset = loose.integer(region.get(f"{unit}Offset"))
        if offset is not None and offset >= 0:
            return Span(offset, max(loose.integer(region.get(f"{unit}Length")) or 0, 0), unit == "byte")
    return None


def _snippet(region: dict[str, Json]) -> str:
    """A `rendered` snippet is not a quote: it has a gutter or markup."""
    text = loose.mapping(region.get("snippet")).get("text")
    return text if type(text) is str else ""


def _with_context(lines: Lines | None, quote: str, context: dict[str, Json]) -> tuple[Lines | None, str]:
    """The region's own quote, else its lines cut out of its context's snippet."""
    around, text = _lines(context), _snippet(context)
    if lines and around and lines.start < around.start:
        # Where a long call starts above its context, Bandit quotes some line from the context's end instead.
        return lines, "" if quote in text else quote
    if quote or (lines and not around):
        return lines, quote
    if not lines or not around:
        return around, text
    return lines, "\n".join(split_lines(text)[lines.start - around.start : lines.end - around.start + 1])
