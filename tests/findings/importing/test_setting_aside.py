import pytest

from findings.access import access_project
from findings.coverage import coverage
from findings.errors import Forbidden, Refused
from findings.importing.actions.set_run_aside import set_run_aside
from findings.importing.ci_builds import import_build
from findings.importing.options import ImportOptions
from findings.importing.setting_aside.plan import plan_setting_aside
from findings.importing.source_attachment import attach_source
from findings.models import Absence, Finding, Run, Track, Unknown
from findings.models.runs import Overwritten
from findings.publishing.gate import blockers
from findings.scorecard.compute import compute_scorecard
from findings.scorecard.sql_queries import ScorecardScope
from findings.triage.actions.add_exhibit import add_exhibit
from findings.triage.actions.dispute import dispute
from findings.triage.actions.undo import undo
from findings.triage.actions.withdraw_dispute import withdraw
from findings.upkeep.actions.purge_project import purge_project
from findings.upkeep.actions.purge_text import purge_text
from findings.upkeep.audit import audit_project
from reviewapp.backups.backup import back_up
from reviewapp.backups.restore import restore
from tests.formats.contents import rows
from tests.support.desk import ENTRY, SINK, claim, exhibit, php, run_file, verdict
from tests.support.queues import titles
from tests.verifier.readers.reading import read_saved
from verifier.report import Lines
from verifier.sources import open_source
from verifier.vocabulary import Role, Severity

pytestmark = pytest.mark.slow

FIRST, FIXED = php({5: ENTRY, 15: SINK}), php({5: ENTRY, 15: "run_safely( $cmd );"})
OTHER_SINK = "exec( $cmd );"
TOPIC = ImportOptions(branch="topic")
EXAMINED = [{"path": "app/run.php"}]


def set_aside(desk, imported, by="owner", reason="The wrong checkout."):
    access, run = access_project(getattr(desk.cast, by), "shop"), imported.runs[0]
    set_run_aside(access, run, reason=reason, seen=plan_setting_aside(run).digest)
    assert audit_project(desk.project) == []


def rewrite(desk, **fields):
    desk.write({"app/run.php": php({5: ENTRY, 15: OTHER_SINK})})
    return desk.scan(claim(exhibit(ENTRY, 5, "entrypoint"), exhibit(OTHER_SINK), title="Other words"), **fields)


def mend(desk, **fields):
    desk.write({"app/run.php": FIXED})
    return desk.scan(**fields)


def summaries():
    findings = [row | {"version": 0} for row in Finding.objects.order_by("id").values()]
    absences = Absence.objects.values_list("finding", "branch", "presence", "reason", "run", "last_seen")
    return findings, list(Track.objects.order_by("pk").values()), sorted(absences), list(Unknown.objects.values())


def asking(assertion):
    return [{"type": "needs_context", "assertion": assertion, "path": "app/run.php"}]


def nearby(desk):
    desk.write({"app/run.php": php({5: ENTRY, 14: "$cmd = trim( $cmd );", 15: SINK})})
    return desk.scan(claim())


MISTAKES = {
    "rewritten": rewrite,
    "gone": lambda desk: mend(desk, files=EXAMINED),
    "failed": lambda desk: desk.scan(status="failed"),
    "nearby": nearby,
    "another verdict": lambda desk: desk.scan(claim(), verifications=verdict("unsupported")),
    "another question": lambda desk: desk.scan(claim(), unknowns=asking("Is it logged?")),
    "on a branch": lambda desk: mend(desk, options=TOPIC),
}


@pytest.mark.parametrize("mistake", MISTAKES)
@pytest.mark.parametrize("decision", ["promote", "reject", "publish"])
def test_all_is_as_it_was_before_the_run(desk, mistake, decision):
    desk.scan(claim(), verifications=verdict("supported"), unknowns=asking("Is it escaped?"))
    getattr(desk, decision)(finding := desk.project.findings.get())
    before, blocked = summaries(), blockers(desk.case(finding), desk.cast.approver)
    mistaken = MISTAKES[mistake](desk)
    assert summaries() != before
    set_aside(desk, mistaken)
    assert summaries() == before
    assert (blockers(desk.case(finding), desk.cast.approver), desk.case(finding).last_change) == (blocked, None)


def test_runs_are_set_aside_newest_first_and_the_refusal_names_the_later_ones(desk):
    desk.reject(desk.finding())
    before, runs = summaries(), [rewrite(desk), mend(desk), rewrite(desk)]
    first, second, third = (each.runs[0].pk for each in runs)
    with pytest.raises(Refused, match=f"rest on run {first}: {third}, {second}\\."):
        set_aside(desk, runs[0])
    for each in reversed(runs):
        set_aside(desk, each)
    assert summaries() == before
    with pytest.raises(Refused, match="set aside already"):
        set_aside(desk, runs[0])


def test_a_finding_that_the_run_brought_back_is_gone_again(desk):
    desk.finding()
    mend(desk)
    before = summaries()
    desk.write({"app/run.php": FIRST})
    set_aside(desk, desk.scan(claim()))
    assert summaries() == before


@pytest.mark.parametrize(("undone", "expected"), [(False, ("promoted", "evidence_changed")), (True, ("rejected", ""))])
def test_a_decision_made_since_stands_and_is_flagged_unless_it_was_undone(desk, undone, expected):
    desk.reject(finding := desk.finding())
    mistaken = rewrite(desk)
    desk.promote(finding)
    if undone:
        desk.act(undo, finding)
    set_aside(desk, mistaken)
    case = desk.case(finding)
    assert (case.finding.state, case.finding.flag) == expected
    assert ("changed_since_promotion" in [each.name for each in blockers(case, None)]) is not undone


def test_a_dispute_that_outlasts_the_run_ends_in_the_earlier_decision(desk):
    desk.reject(finding := desk.finding())
    desk.act(dispute, finding, "tester", reason="It is not.")
    set_aside(desk, rewrite(desk))
    desk.act(withdraw, finding, "tester")
    assert finding.state == "rejected"


def test_an_analysts_exhibit_returns(desk):
    finding = desk.finding(exhibit())
    desk.act(add_exhibit, finding, path="app/run.php", lines=Lines(5, 5), role=Role.GUARD)
    desk.reject(finding)
    before = summaries()
    desk.write({"app/run.php": php({15: SINK})})
    set_aside(desk, desk.scan(claim(exhibit())))
    assert summaries() == before


def test_what_only_the_run_reported_leaves_the_queue_and_returns_with_its_decision(desk, signed_in):
    mistaken = desk.scan(claim(), unknowns=asking("Is it escaped?"))
    desk.promote(finding := desk.project.findings.get())
    set_aside(desk, mistaken)
    assert (titles(desk, state="all"), titles(desk, state="all", presence="gone")) == ([], [])
    assert titles(desk, state="all", presence="set_aside") == titles(desk, state="all", run=mistaken.runs[0].pk) != []
    assert Unknown.objects.get().state == "superseded"
    page = signed_in("viewer").get(f"/findings/{finding.pk}/").text
    assert "Every run that reported it was set aside" in page
    assert "promoted it" in page
    assert desk.scan(files=EXAMINED).changes() == {}

    again = desk.scan(claim(), unknowns=asking("Is it escaped?"))
    assert (again.changes(), audit_project(desk.project)) == ({"new": 1}, [])
    assert (titles(desk, state="promoted"), Unknown.objects.get().state) == ([finding.title], "open")
    assert desk.case(finding).run == again.runs[0]
    set_aside(desk, again)


def test_the_run_counts_for_nothing_and_its_report_can_be_imported_again(desk):
    first, report = desk.scan().runs[0], read_saved("run.json", run_file(claim(), files=EXAMINED))

    def build():
        return import_build(desk.project, report, open_source(desk.folder), ImportOptions(), print, Severity.LOW)

    def figures():
        return coverage(desk.project).folder, compute_scorecard(ScorecardScope(desk.project.pk)).reviewers

    desk.scan(tool={"name": "unrelated"})
    before, mistaken = figures(), build()
    assert figures()[0] != before[0]
    run = Run.objects.get(pk=mistaken.run)
    set_run_aside(access_project(desk.cast.owner, "shop"), run, reason="Wrong.", seen=plan_setting_aside(run).digest)
    assert figures() == before
    again = build()
    assert (again.unchanged, again.failing, Run.objects.get(pk=again.run).previous) == (False, 1, first)


def test_a_finding_that_a_branch_has_reported_since_becomes_that_branchs(desk):
    mistaken = desk.scan(claim())
    desk.scan(claim(title="On the branch"), options=TOPIC)
    set_aside(desk, mistaken)
    assert (titles(desk), titles(desk, branch="topic")) == ([], ["On the branch"])


def test_a_decision_does_not_return_to_evidence_that_the_main_branch_has_confirmed_since(desk):
    desk.scan(claim(), options=TOPIC)
    desk.reject(finding := desk.project.findings.get())
    mistaken = rewrite(desk, options=TOPIC)
    rewrite(desk)
    set_aside(desk, mistaken)
    assert desk.case(finding).finding.state == "open"


def test_attaching_a_source_can_be_set_aside_and_done_again(desk):
    run = desk.scan(claim(), source=False, unknowns=asking("Is it escaped?")).runs[0]
    before = summaries()
    set_aside(desk, attach_source(run, open_source(desk.folder), ImportOptions()))
    assert summaries() == before
    attach_source(run, open_source(desk.folder), ImportOptions())
    assert desk.project.findings.get().evidence == "anchored"


def test_it_takes_an_owner_and_a_reason(desk):
    mistaken = desk.scan(claim())
    with pytest.raises(Forbidden):
        set_aside(desk, mistaken, by="approver")
    with pytest.raises(Refused, match="Say why"):
        set_aside(desk, mistaken, reason=" ")
    assert desk.project.runs.exists()


def test_purged_text_does_not_return(desk):
    desk.scan(unknowns=asking("Is hunter2-secret-word escaped?"))
    mistaken = desk.scan(unknowns=asking("Is it logged?"))
    assert purge_text(access_project(desk.cast.owner, "shop"), text="hunter2-secret-word", reason="A leak.") == []
    set_aside(desk, mistaken)
    assert Unknown.objects.get().assertion.endswith("escaped?")
    assert "hunter2" not in str(rows())


@pytest.mark.django_db(transaction=True)
def test_a_backup_keeps_it_and_a_projects_purge_takes_it(desk, tmp_path):
    desk.reject(desk.finding(verifications=verdict("supported")))
    set_aside(desk, rewrite(desk))
    mend(desk)
    before = summaries()
    back_up(tmp_path / "backup.zip")
    restore(tmp_path / "backup.zip", replace=True, tell=lambda line: None)
    assert (summaries(), desk.project.runs.count(), audit_project(desk.project)) == (before, 2, [])
    purge_project(access_project(desk.cast.owner, "shop"), slug="shop", reason="Done.")
    assert not (Run.with_set_aside.exists() or Overwritten.objects.exists() or Absence.objects.exists())
