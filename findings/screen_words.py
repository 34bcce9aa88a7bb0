"""The plain words that pages and messages show for stored values. The API, exports and commands give the values."""

from typing import Literal, NamedTuple

from findings.vocabulary import Action
from verifier.vocabulary import FailedGate, Presence


class EvidenceWords(NamedTuple):
    tone: Literal["good", "fair", "plain", "warn", "bad"]
    words: str
    meaning: str


_NOT_CHECKED = EvidenceWords("plain", "not checked", "No source was given, so this is the tool's word alone.")
# By an exhibit's `Status`, a finding's `Grade`, or what became of a quote that was not found.
EVIDENCE = {
    "anchored": EvidenceWords("good", "quote matches", "The quoted code is in the source."),
    "repaired": EvidenceWords("good", "quote moved", "The quoted code is in the source, at other lines than cited."),
    "edited": EvidenceWords("fair", "quote edited", "The code is in the source. The report added notes or cut lines."),
    "located": EvidenceWords("fair", "lines only", "The tool quoted nothing. These are the lines that it cited."),
    "unchecked": _NOT_CHECKED,
    "no_source": _NOT_CHECKED,
    "invented": EvidenceWords("bad", "not in this source", "Nothing in this source is like the quote."),
    "different": EvidenceWords(
        "bad", "differs from the source", "The source has code like the quote, but not the same."
    ),
    "changed_since": EvidenceWords("warn", "changed since", "The quote was true of an earlier source."),
    "removed": EvidenceWords("warn", "no longer there", "It stood in an earlier source."),
    "not_supplied": EvidenceWords(
        "plain", "source not supplied", "It may be in code that the pinned source leaves out."
    ),
    "none": EvidenceWords("plain", "no code", "It cites no code."),
    "refused": EvidenceWords("bad", "mismatch", "Something that it cites does not match the source."),
    "no_file": EvidenceWords("bad", "file not found", "The source has no such file."),
    "changed": EvidenceWords("bad", "file differs", "The file is not the one that the tool read."),
    "too_wide": EvidenceWords("bad", "quote too long", "The quote is too long to be evidence."),
    "absent": EvidenceWords("bad", "not in the file", "The file does not hold what was cited."),
    "ambiguous": EvidenceWords("bad", "several matches", "The quote does not point at one place."),
}

REJECTION_CATEGORIES = {
    FailedGate.SCOPE: "out of scope",
    FailedGate.TRUST: "trusted users only",
    FailedGate.REACHABILITY: "not reachable",
    FailedGate.IMPACT: "harmless",
    FailedGate.PROOF: "not shown by the code",
    FailedGate.DUPLICATE: "duplicate",
}

_WORDS: dict[str, str] = {
    **{value: each.words for value, each in EVIDENCE.items()},
    **{gate.value: words for gate, words in REJECTION_CATEGORIES.items()},
    Presence.UNREPORTED: "no longer reported",
    Action.STRIKE: "exclude",
    Action.ADD_EXHIBIT: "add a citation",
}


def plain(value: str) -> str:
    """For a `Status`, `Grade`, `FailedGate`, `Presence` or `Action`."""
    return _WORDS.get(value) or value.replace("_", " ")
