"""What a later run needs to recognise a discovery. `matching` compares these."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from verifier.exhibit_placement import PlacedExhibit
from verifier.recognition.line_hashes import KeyedHasher, LocationHashes
from verifier.report import Discovery, Lines
from verifier.vocabulary import Role

VERSION = 1


class Identity(Struct, frozen=True, array_like=True, gc=False):
    """Stored with each finding, so fields are only ever added at the end, with defaults."""

    version: int
    rule: str
    path: str
    message: str  # A keyed hash.
    sink: LocationHashes | None = None  # Of the sink's lines in the source, or of its quote if it was not found.
    quote: str = ""  # A keyed hash of the sink's quote, which matches runs with source to runs without.
    fingerprint: str = ""  # A keyed hash of the tool's own, if that was unique in its run.
    # Only orders matches that are otherwise equal, or tells them apart in an unchanged file.
    lines: Lines | None = None
    sha256: str = ""
    cwe: tuple[int, ...] = ()
    component: str = ""  # For a claim that cites no file: the host or the package.
    # The claimed lines, if they differ from `lines`. A run without source knows only these.
    claimed: Lines | None = None
    file_code: str = ""  # A hash of its file's code, where `sink` has none.
    file_directives: str = ""  # Likewise, of its file's directives.
    kind: str = "code"  # Which rules apply to it: a key of `verifier.subjects.SUBJECTS`.
    keys: tuple[str, ...] = ()  # Keyed hashes, for a subject that is known by names. Sharing one is enough.

    @property
    def in_source(self) -> bool:
        return self.sink is not None and self.sink.height > 0

    @property
    def statement(self) -> str:
        """Where the sink's line has several statements: a short hash of the one that is meant."""
        return self.sink.code.cited if self.sink and self.sink.code else ""


def sink_rewritten(old: Identity, new: Identity) -> bool:
    """Both were found in a source, and the code differs."""
    if not (old.sink and new.sink and old.in_source and new.in_source):
        return False
    return not old.sink.same_code(new.sink)


def primary_exhibit_index(exhibits: Sequence[PlacedExhibit]) -> int | None:
    """The index of the exhibit that represents the finding: its first sink, preferring one that was not refused."""
    if len(exhibits) == 1:
        return 0
    order = [(exhibit.role is not Role.SINK, exhibit.status.refused) for exhibit in exhibits]
    return order.index(min(order)) if exhibits else None


def message_hash(title: str, claim: str, hasher: KeyedHasher) -> str:
    return hasher.hash(f"{title}\n{claim}")


def identify(
    discovery: Discovery,
    exhibits: Sequence[PlacedExhibit],
    hasher: KeyedHasher,
    directives: Mapping[str, str],
    *,
    trust_fingerprint: bool,
) -> Identity:
    """`directives` has the hash of each cited file's, by path."""
    from_tool = hasher.hash(discovery.fingerprint) if discovery.fingerprint and trust_fingerprint else ""
    message = message_hash(discovery.title, discovery.claim, hasher)
    component = discovery.component.name if discovery.component else ""
    if (position := primary_exhibit_index(exhibits)) is None:
        return Identity(
            VERSION,
            discovery.rule,
            discovery.root,
            message,
            fingerprint=from_tool,
            cwe=discovery.cwe,
            component=component,
        )
    sink, quote = exhibits[position], "".join(discovery.exhibits[position].quote.split())
    return Identity(
        VERSION,
        discovery.rule,
        sink.path,
        message,
        sink.mark,
        hasher.hash(quote) if quote else "",
        from_tool,
        sink.lines or sink.claimed,
        sink.sha256,
        discovery.cwe,
        "" if quote or sink.claimed or sink.lines else component,
        sink.claimed if sink.lines and sink.claimed != sink.lines else None,
        file_directives="" if sink.mark and sink.mark.code else directives.get(sink.path, ""),
    )
