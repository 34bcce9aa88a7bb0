"""A run's question about one file, which asks for another."""

from findings.unknowns.actions.answer_unknown import answer_unknown
from tests.support.desk import php
from tests.support.forms import seen

OWN, ASKED = "app/run.php", "app/clean.php"
ANSWER = "It does not strip control characters."
KEEPS, STRIPS = (
    php({12: "function clean( $text ) {", 13: line}) for line in ("return $text;", "return strip( $text );")
)


def question(assertion="Does clean() strip control characters?", **fields):
    return {"type": "needs_context", "assertion": assertion, "path": OWN, "hints": [ASKED]} | fields


def raised(desk, *claims, **fields):
    """`fields` are the question's."""
    desk.write({ASKED: KEEPS})
    desk.scan(*claims, unknowns=[question(**fields)])
    return desk.project.unknowns.latest("id")


def answered(desk, unknown, by="reviewer", **arguments):
    answer_unknown(unknown.pk, by=getattr(desk.cast, by), text=ANSWER, **seen(unknown), **arguments)
    return unknown


def rests_on(unknown):
    return [file["path"] for file in unknown.events.filter(step="answer").latest("id").data["files"]]
