"""An exhibit as a page shows it."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import quote

from findings.evidence.exhibits import FindingExhibit, StoredExhibit
from findings.screen_words import EVIDENCE
from reviewapp.pages.components.highlight import CodeLine, highlight
from verifier.code_syntax import syntax_of
from verifier.quotes.difference import Side, compare
from verifier.vocabulary import AnchorRule, Status
from verifier.written.summary import QuoteOutcome, outcome_of

_RULE_EXPLANATIONS = {
    AnchorRule.ONLY_MATCH: "",  # The badge says it.
    AnchorRule.CLAIMED_LINE: "The quote occurs several times; this one starts on the cited line.",
    AnchorRule.OVERLAP: "The quote occurs several times; only this one overlaps the cited lines.",
    AnchorRule.DROPPED_DIGITS: "The quote occurs several times; only this one fits without its leading digits.",
}


_BADGES = {
    QuoteOutcome.INVENTED: "invented",
    QuoteOutcome.DIFFERENT: "different",
    QuoteOutcome.CHANGED: "changed_since",
    QuoteOutcome.REMOVED: "removed",
    QuoteOutcome.NOT_SUPPLIED: "not_supplied",
}


class EditedLine(NamedTuple):
    line: CodeLine
    notes: list[str]
    is_cut: bool


class DifferingLine(NamedTuple):
    side: Side
    text: str
    number: int | None


@dataclass(frozen=True)
class ExhibitDisplay:
    key: str
    exhibit: StoredExhibit
    struck: bool
    supplied: bool
    code: list[CodeLine]  # The source's own lines. Empty if the exhibit was not found.
    explanation: str
    link: str  # To the repository's web page.

    @property
    def quote(self) -> str:
        return self.exhibit.excerpt.text if self.exhibit.excerpt and not self.exhibit.status.found else ""

    @property
    def badge(self) -> str:
        """A key of `EVIDENCE`."""
        return _BADGES.get(outcome_of(self.exhibit), self.exhibit.status)

    @property
    def edited_lines(self) -> list[EditedLine]:
        """The source's own lines, with what the report did to each."""
        if not (edits := self.exhibit.edits) or not (lines := self.exhibit.lines):
            return []
        notes, cut = defaultdict(list), {lines.start + row for row in edits.cut}
        for note in edits.notes:
            notes[lines.start + note.row].append(note.text)
        return [EditedLine(line, notes[line.number], line.number in cut) for line in self.code]

    @property
    def difference(self) -> list[DifferingLine]:
        """Between the quote and the code that is closest to it."""
        if not (closest := self.exhibit.closest):
            return []
        compared = compare(self.quote, closest.text, syntax_of(closest.path))
        return [
            DifferingLine(side, text, None if row is None else closest.lines.start + row)
            for side, text, row in compared
        ]

    @property
    def has_the_same_tokens(self) -> bool:
        """So no line is marked as different, and the quote is shown whole."""
        return bool(self.exhibit.closest) and all(each.side is not Side.REPORT for each in self.difference)


def display_exhibit(cited: FindingExhibit, line_url: str = "", revision: str = "") -> ExhibitDisplay:
    exhibit = cited.exhibit
    link = ""
    if line_url and exhibit.status.found:
        link = line_url.replace("{path}", quote(exhibit.path)).replace("{revision}", revision or "HEAD")
        link = link.replace("{line}", str(exhibit.lines.start if exhibit.lines else 1))
    return ExhibitDisplay(
        cited.key, exhibit, cited.struck, cited.supplied, highlighted_excerpt(exhibit), _explanation(cited), link
    )


def highlighted_excerpt(exhibit: StoredExhibit) -> list[CodeLine]:
    excerpt, lines = exhibit.excerpt, exhibit.lines
    if not excerpt or not lines:
        return []
    window = f"{excerpt.before}{excerpt.text}\n{excerpt.after}".split("\n")[:-1]
    return highlight(exhibit.path, window, lines.start - excerpt.before.count("\n"), [lines])


def _explanation(cited: FindingExhibit) -> str:
    exhibit = cited.exhibit
    if cited.supplied and exhibit.status.found:
        return "An analyst picked these lines in the source."
    if outcome_of(exhibit) in _BADGES or (exhibit.written_at and exhibit.status is Status.LOCATED):
        return ""  # The badge and the hint say it.
    if exhibit.status is Status.LOCATED and not exhibit.excerpt:
        return "The file exists. The tool cited no lines of text in it."
    return _RULE_EXPLANATIONS[exhibit.rule] if exhibit.rule else EVIDENCE[exhibit.status].meaning
