import re
from pathlib import Path

import pytest

from findings.errors import Refused
from findings.ledger.close_unknowns import close_unknowns
from findings.ledger.unknown_proofs import FiledFinding, RecordedResult, RerunAnswer, WrittenAnswer
from findings.models.runtime import RuntimeResult
from verifier.review.question_records import PassKind, QuestionOutcome, QuestionRecord

ROOT = Path(__file__).parents[3]
TYPES = ("needs_context", "needs_runtime_test", "outside_boundary")


def rerun(unknown, outcome):
    stated = {"root": unknown.path, "files": (), "fingerprint": "", "model": "m", "prompt": "p"}
    return RerunAnswer(unknown.run, QuestionRecord(kind=PassKind.REVIEW, outcome=QuestionOutcome(outcome), **stated))


@pytest.mark.parametrize(
    ("proof", "closed"),
    [
        (lambda by, unknown: WrittenAnswer(by, "It is checked."), ["needs_context", "outside_boundary"]),
        (lambda by, unknown: FiledFinding(by, 1), ["needs_context"]),
        (lambda by, unknown: rerun(unknown, "clean"), ["needs_context"]),
        (lambda by, unknown: rerun(unknown, "needs_context"), []),
        (lambda by, unknown: rerun(unknown, "failed"), []),
        (
            lambda by, unknown: RecordedResult(RuntimeResult(pk=1, unknown=unknown, by=by, outcome="reproduced")),
            ["needs_runtime_test"],
        ),
        (lambda by, unknown: RecordedResult(RuntimeResult(pk=1, unknown_id=0, by=by, outcome="reproduced")), []),
    ],
)
def test_a_proof_closes_only_the_types_of_question_that_it_fits(desk, proof, closed):
    desk.scan(unknowns=[{"type": each, "assertion": "It is safe.", "path": "app/run.php"} for each in TYPES])
    for unknown in desk.project.unknowns.all():
        if unknown.type in closed:
            close_unknowns([unknown], proof(desk.cast.reviewer, unknown))
        else:
            with pytest.raises(Refused):
                close_unknowns([unknown], proof(desk.cast.reviewer, unknown))
    stored = desk.project.unknowns.order_by("type")
    assert [(each.is_open, each.events.count()) for each in stored] == [
        (False, 1) if each in closed else (True, 0) for each in TYPES
    ]


def test_only_a_proof_names_a_closed_state_to_store():
    stores = re.compile(r"(?:update\([^)]*|\.state\b[^=\n]*(?<![=!])= .*)UnknownState\.(?:ANSWERED|SUPERSEDED)")
    assert stores.search("rows.update(state=UnknownState.ANSWERED)") and stores.search(
        "a.state = UnknownState.ANSWERED"
    )
    files = [file for package in ("findings", "reviewapp") for file in (ROOT / package).rglob("*.py")]
    assert [file.name for file in files if stores.search(file.read_text())] == []


@pytest.mark.parametrize(("status", "state"), [("partial", "open"), ("completed", "superseded")])
def test_only_a_completed_run_supersedes_a_question_by_its_silence(desk, status, state):
    examined = [{"path": "app/run.php"}]
    desk.scan(files=examined, unknowns=[{"type": "needs_context", "assertion": "Who calls it?", "path": "app/run.php"}])
    desk.scan(files=examined, status=status)
    assert desk.project.unknowns.get().state == state
