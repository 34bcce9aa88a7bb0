"""The stored account of each question that was put to a model."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec
from django.db.models import BigIntegerField, Count, Q, Sum
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.utils import timezone

from findings.db.bulk import as_json, copy_rows
from findings.models import Run
from findings.models.reviews import Question
from verifier.review.question_records import PassKind, QuestionOutcome, QuestionRecord
from verifier.text import count

_MAX_CAUSES = 5
_OUTCOME_ORDER = ("failed", "over_budget", "findings", "needs_context", "unproven", "verified", "held", "clean")


class QuestionTotal(NamedTuple):
    kind: PassKind
    outcome: QuestionOutcome
    questions: int
    reused: int
    tokens: int


def append_questions(run: Run, records: Iterable[QuestionRecord]) -> None:
    """Stores the most important first, so that their ids order them."""
    ordered, now = sorted(records, key=lambda each: _OUTCOME_ORDER.index(each.outcome)), timezone.now()
    rows = ((run.pk, record.kind, record.outcome, as_json(record), now) for record in ordered)
    copy_rows(Question, "run_id kind outcome record created_at", rows)


def record_of(question: Question) -> QuestionRecord:
    return msgspec.convert(question.record, QuestionRecord)


def totals(run: Run) -> list[QuestionTotal]:
    """In the order of the stages."""
    rows = run.questions.values_list("kind", "outcome").annotate(
        questions=Count("id"),
        reused=Count("id", filter=Q(record__reused=True)),
        tokens=Sum(Cast(KT("record__tokens"), BigIntegerField())),
    )
    found = [QuestionTotal(PassKind(kind), QuestionOutcome(outcome), *map(int, sums)) for kind, outcome, *sums in rows]
    return sorted(found, key=lambda each: (list(PassKind).index(each.kind), _OUTCOME_ORDER.index(each.outcome)))


def failure_warnings(reasons: Sequence[str], noun: str, what_happened: str) -> list[str]:
    """Warnings that name the commonest reasons."""
    counted = Counter(reasons)
    said = [f"{count(times, noun)} {what_happened}: {why}" for why, times in counted.most_common(_MAX_CAUSES)]
    if others := sum(times for _, times in counted.most_common()[_MAX_CAUSES:]):
        said.append(f"{others:,} more {what_happened}, for other reasons")
    return said
