"""What became of a report's quotes, in the words that pages, the terminal and a reply share."""

from collections import Counter
from collections.abc import Sequence

from verifier.exhibit_placement import PlacedExhibit
from verifier.quotes.misquotes import REMOVED
from verifier.text import count
from verifier.vocabulary import LabelledEnum, Status
from verifier.written.libraries import NOT_SUPPLIED


class QuoteOutcome(LabelledEnum):
    FOUND = "found"
    DIFFERENT = "different from the source"
    INVENTED = "not in this source"
    CHANGED = "changed in the source since"
    REMOVED = "no longer in the source"
    AMBIGUOUS = "in several places"
    NOT_SUPPLIED = "source not supplied"
    UNCHECKED = "not checked"


def outcome_of(quote: PlacedExhibit) -> QuoteOutcome:
    if quote.status.found:
        return QuoteOutcome.CHANGED if quote.was_true and quote.hint else QuoteOutcome.FOUND
    if quote.invented:
        return QuoteOutcome.INVENTED
    if quote.closest:
        return QuoteOutcome.DIFFERENT
    if quote.hint.startswith(NOT_SUPPLIED):
        return QuoteOutcome.NOT_SUPPLIED
    if quote.hint == REMOVED:
        return QuoteOutcome.REMOVED
    return QuoteOutcome.AMBIGUOUS if quote.status is Status.AMBIGUOUS else QuoteOutcome.UNCHECKED


def quote_summary(exhibits: Sequence[PlacedExhibit]) -> str:
    """Such as "4 quotes: 3 found, 1 not in this source."."""
    outcomes = Counter(outcome_of(each) for each in exhibits if each.is_quote)
    if outcomes:
        parts = (f"{outcomes[each]:,} {each.value}" for each in QuoteOutcome if outcomes[each])
        return f"{count(outcomes.total(), 'quote')}: {', '.join(parts)}."
    if not exhibits:
        return "It quotes no code and cites no place, so it has no evidence."
    found = sum(each.status.found for each in exhibits)
    return (
        f"It quotes no code. It cites {count(len(exhibits), 'place')}, of which {found:,} can be found in this source."
    )
