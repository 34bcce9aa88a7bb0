from datetime import timedelta
from hashlib import sha256

import pytest
from django.utils import timezone

from findings.access import access_project
from findings.errors import ChangedMeanwhile
from findings.importing.actions.set_run_aside import set_run_aside
from findings.importing.options import ImportOptions
from findings.importing.setting_aside.plan import plan_setting_aside
from findings.ledger.close_unknowns import close_unknowns
from findings.ledger.unknown_proofs import WrittenAnswer
from findings.merging.actions.merge import merge
from findings.models import Membership
from findings.unknowns.actions.answer_finding import answer
from findings.unknowns.actions.ask import ask
from findings.unknowns.actions.assign import assign_unknown
from findings.unknowns.actions.converse import comment_on_unknown
from findings.unknowns.answer_files import FileChoice
from findings.upkeep.audit import audit_project
from tests.support.desk import ENTRY, SINK, claim, php
from tests.support.forms import seen
from tests.support.questions import ANSWER, ASKED, KEEPS, OWN, STRIPS, answered, question, raised, rests_on
from verifier.vocabulary import UnknownType

OTHER_TOOL = {"name": "other"}


def release(desk, *claims, text=STRIPS, **fields):
    desk.write({ASKED: text})
    return desk.scan(*claims, **{"unknowns": [question()]} | fields).runs[0]


def state(unknown):
    unknown.refresh_from_db()
    return unknown.state, unknown.answer, unknown.assignee and unknown.assignee.username


def set_aside(desk, run):
    owner = access_project(desk.cast.owner, "shop")
    set_run_aside(owner, run, reason="The wrong folder.", seen=plan_setting_aside(run).digest)


def test_an_answer_records_the_hashes_of_its_own_file_and_of_those_asked_for_that_exist(desk):
    unknown = answered(desk, raised(desk, hints=["clean.php", "app/missing.php"]))
    assert unknown.events.get().data["files"] == [
        {"path": path, "sha256": sha256((desk.folder / path).read_bytes()).hexdigest()} for path in (OWN, ASKED)
    ]


@pytest.mark.parametrize("tool", [{"name": "tiny"}, OTHER_TOOL])
@pytest.mark.parametrize(("text", "words"), [(STRIPS, "has changed"), (None, "was deleted")])
def test_a_change_makes_it_the_turn_of_whoever_answered(desk, tool, text, words):
    unknown = answered(desk, raised(desk))
    run = release(desk, text=text, tool=tool, unknowns=[])
    event = unknown.events.latest("id")
    assert (event.run, event.summary) == (run, f"reopened {unknown.name}: since its answer, {ASKED} {words}")
    assert state(unknown) == ("open", "", "reviewer")
    assert [turn.user for turn in desk.project.turns.all()] == [desk.cast.reviewer]
    assert audit_project(desk.project) == []


@pytest.mark.parametrize(
    "fields",
    [
        {"branch": "feature"},
        {"scanned_at": (timezone.now() - timedelta(days=9)).isoformat()},
        {"scanned_at": (timezone.now() - timedelta(days=9)).isoformat(), "tool": OTHER_TOOL},
        {"source": False},
        {"scope": "another"},
        {"text": KEEPS, "options": ImportOptions(full=True)},
    ],
    ids=["branch", "older", "another tool's older", "no source", "another scope", "the same files"],
)
def test_other_runs_leave_the_answer(desk, fields):
    unknown = answered(desk, raised(desk))
    release(desk, **fields)
    assert state(unknown) == ("answered", ANSWER, None)


def test_another_tools_other_tree_and_an_empty_submodule_delete_nothing(desk):
    desk.write({"lib/a.php": "<?php\n", ".gitmodules": "path = lib\n"})
    unknown = answered(desk, raised(desk), files=FileChoice(["lib/a.php"]))
    desk.write({"lib/a.php": None})
    release(desk, text=KEEPS)
    desk.write({OWN: None, "app/other.php": None, "index.php": None, "site.py": "pass\n"})
    release(desk, text=None, tool=OTHER_TOOL, unknowns=[])
    assert state(unknown)[0] == "answered"


def test_a_branchs_own_question_is_compared_once_the_main_branch_asks_it(desk):
    desk.write({ASKED: KEEPS})
    desk.scan(unknowns=[question()], branch="feature")
    unknown = answered(desk, desk.project.unknowns.get())
    release(desk, text=None, unknowns=[])
    assert state(unknown)[0] == "answered"
    release(desk)
    assert state(unknown)[0] == "open"


def test_an_answer_rests_on_the_latest_source_whichever_tool_pinned_it(desk):
    unknown = raised(desk)
    release(desk, tool=OTHER_TOOL, unknowns=[])
    answered(desk, unknown)
    release(desk, tool=OTHER_TOOL, unknowns=[], options=ImportOptions(full=True))
    assert state(unknown)[0] == "answered"


def test_an_answer_that_recorded_no_file_stays(desk):
    unknown = raised(desk)
    close_unknowns([unknown], WrittenAnswer(desk.cast.reviewer, ANSWER))
    release(desk)
    assert state(unknown)[0] == "answered"


@pytest.mark.parametrize(("named", "after"), [([], "answered"), ([ASKED], "open")])
def test_another_systems_answer_rests_only_on_files_that_were_typed(desk, named, after):
    unknown = answered(desk, raised(desk, type="outside_boundary", consumer="Ops"), files=FileChoice(named))
    release(desk, unknowns=[])
    assert (rests_on(unknown), state(unknown)[0]) == (named, after)


def test_no_run_rewords_or_supersedes_an_outdated_answer_and_the_next_rests_on_the_new_code(desk):
    unknown = answered(desk, raised(desk), files=FileChoice([ASKED], with_defaults=False))
    release(desk)
    release(desk, unknowns=[question("Is clean() ever called?")], files=[{"path": OWN}])
    assert (state(unknown)[0], unknown.assertion) == ("open", question()["assertion"])
    answered(desk, unknown)
    release(desk)
    assert (state(unknown)[0], unknown.outdated, rests_on(unknown)) == ("answered", False, [ASKED])


def test_it_is_not_assigned_to_somebody_who_can_no_longer_work_on_it(desk):
    unknown = answered(desk, raised(desk))
    Membership.objects.filter(user=desk.cast.reviewer).update(role="viewer")
    release(desk)
    assert state(unknown) == ("open", "", None)


@pytest.fixture
def rejected_on_an_answer(desk):
    desk.write({ASKED: KEEPS})
    finding = desk.finding()
    desk.act(ask, finding, kind=UnknownType.NEEDS_CONTEXT, reason="Is it cleaned?", hints=[ASKED])
    desk.act(answer, finding, by="tester", reason=ANSWER)
    desk.reject(finding)
    return finding


def test_a_decision_stands_and_is_flagged_until_the_run_is_set_aside(desk, rejected_on_an_answer):
    finding, run = rejected_on_an_answer, release(desk, claim(), unknowns=[])
    finding.refresh_from_db()
    assert (finding.state, finding.flag, audit_project(desk.project)) == ("rejected", "evidence_changed", [])
    assert f"{ASKED} has changed" in finding.events.latest("id").summary
    set_aside(desk, run)
    finding.refresh_from_db()
    assert (finding.state, finding.flag, audit_project(desk.project)) == ("rejected", "", [])
    assert state(finding.unknowns.get()) == ("answered", ANSWER, None)


def test_the_audit_agrees_when_the_same_run_flags_the_findings_own_code(desk, rejected_on_an_answer):
    desk.write({OWN: php({5: ENTRY, 14: "$near = 1;", 15: SINK})})
    release(desk, claim(), unknowns=[])
    rejected_on_an_answer.refresh_from_db()
    assert (rejected_on_an_answer.flag, audit_project(desk.project)) == ("nearby_changed", [])


def test_a_merged_findings_answer_is_told_to_the_one_that_was_kept(desk):
    unknown = answered(desk, raised(desk, claim(), discovery="D1"))
    desk.scan(claim(), tool=OTHER_TOOL)
    kept = desk.project.findings.get(tool="other")
    desk.act(merge, unknown.finding, other=kept.pk)
    release(desk, claim(), unknowns=[])
    assert f"{ASKED} has changed" in kept.events.latest("id").summary


@pytest.mark.parametrize("tool", [{"name": "tiny"}, OTHER_TOOL])
def test_setting_the_run_aside_brings_the_answer_back_and_a_later_change_still_reopens_it(desk, tool):
    unknown = raised(desk)
    assign_unknown(unknown.pk, by=desk.cast.reviewer, assignee="tester", **seen(unknown))
    answered(desk, unknown)
    set_aside(desk, release(desk, tool=tool))
    assert (state(unknown), unknown.outdated) == (("answered", ANSWER, "tester"), False)
    assert audit_project(desk.project) == []
    release(desk)
    assert state(unknown)[0] == "open"


@pytest.mark.parametrize("since", ["a comment", "another tool's run"])
def test_it_stays_open_if_more_than_the_mistaken_run_speaks_for_that(desk, since):
    unknown = answered(desk, raised(desk))
    run = release(desk)
    if since == "a comment":
        comment_on_unknown(unknown.pk, by=desk.cast.reviewer, reason="I doubt it now.", **seen(unknown))
    else:
        release(desk, tool=OTHER_TOOL, unknowns=[])
    set_aside(desk, run)
    assert state(unknown) == ("open", "", "reviewer")


def test_an_answer_comes_back_when_the_file_that_it_lacked_appears(desk):
    desk.scan(unknowns=[question()])
    unknown = answered(desk, desk.project.unknowns.get())
    release(desk)
    assert (state(unknown)[0], f"{ASKED} has appeared" in unknown.events.latest("id").summary) == ("open", True)
    assert rests_on(answered(desk, unknown)) == [OWN, ASKED]


def test_an_answer_for_many_is_refused_if_a_file_was_deleted_meanwhile(desk):
    unknown = raised(desk)
    choice = FileChoice(seen_run=unknown.run_id)
    release(desk, text=None)
    with pytest.raises(ChangedMeanwhile, match=ASKED):
        answered(desk, unknown, files=choice)
