from collections import Counter
from typing import TypedDict

from django import template

from findings.models import Run
from findings.reviews.question_log import QuestionTotal, record_of, totals
from verifier.report import Gap
from verifier.review import PassKind, QuestionRecord, ReviewPlan
from verifier.review.planning import PlannedQuestion
from verifier.review.question_records import QuestionOutcome
from verifier.vocabulary import GapKind

register = template.Library()

_MAX_QUESTIONS_SHOWN = 10


class RunQuestions(TypedDict):
    totals: list[QuestionTotal]
    first: list[QuestionRecord]
    count: int


@register.simple_tag
def questions_of(run: Run) -> RunQuestions:
    summed = totals(run)
    first: list[QuestionRecord] = (
        [record_of(each) for each in run.questions.order_by("id")[:_MAX_QUESTIONS_SHOWN]] if summed else []
    )
    return {"totals": summed, "first": first, "count": sum(total.questions for total in summed)}


@register.filter
def outcome_tone(outcome: QuestionOutcome) -> str:
    return "bad" if not outcome.answered else "good" if outcome in ("clean", "held", "verified") else "warn"


@register.filter
def questions_by_kind(plan: ReviewPlan) -> list[tuple[PassKind, int]]:
    return list(Counter(question.kind for question in plan.questions).items())


@register.filter
def bundles(plan: ReviewPlan) -> list[PlannedQuestion]:
    return [question for question in plan.questions if question.kind is not PassKind.SCAN]


@register.filter
def by_importance(gaps: tuple[Gap, ...]) -> list[Gap]:
    return sorted(gaps, key=lambda gap: list(GapKind).index(gap.kind))
