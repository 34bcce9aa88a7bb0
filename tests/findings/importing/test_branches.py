import pytest
from django.core.management import call_command

from findings.importing.options import ImportOptions
from findings.models import Absence, Sightings
from findings.upkeep.actions.rebuild_summaries import rebuild_summaries
from findings.upkeep.audit import audit_project
from reviewapp.backups.upgrade import migrate
from tests.support.desk import ENTRY, SINK, claim, exhibit, php
from tests.support.markup import unwrapped

FIRST, FIXED = php({5: ENTRY, 15: SINK}), php({5: ENTRY, 15: "run_safely( $cmd );"})
TOPIC = ImportOptions(branch="topic")


def absences(desk):
    assert audit_project(desk.project) == []
    return sorted(Absence.objects.values_list("branch", "presence", "reason"))


def test_a_fix_on_a_branch_is_gone_there_and_leaves_the_main_branch_alone(desk, signed_in):
    finding = desk.finding()
    assert absences(desk) == []
    desk.write({"app/run.php": FIXED})
    desk.scan(options=TOPIC)
    finding.refresh_from_db()
    assert absences(desk) == [("topic", "gone", "removed")]
    assert (finding.presence, finding.hidden, finding.absence_sentence, finding.events.count()) == (
        "present",
        False,
        "",
        0,
    )
    assert "Gone on the branch <code>topic</code>" in unwrapped(signed_in("viewer").get(f"/findings/{finding.pk}/"))

    desk.write({"app/run.php": FIRST})
    assert desk.scan(claim(), options=TOPIC).summary().back == 1
    assert absences(desk) == []


def test_a_branch_calls_unreported_only_what_it_has_reported_itself(desk):
    desk.finding()
    desk.scan(options=TOPIC, status="failed")
    assert absences(desk) == []
    desk.scan(claim(), options=TOPIC)
    desk.scan(options=TOPIC, status="failed")
    assert absences(desk) == [("topic", "unreported", "run_failed")]


def test_a_branchs_own_finding_is_judged_on_that_branch_only(desk):
    desk.scan(claim(), options=TOPIC)
    desk.write({"app/run.php": FIXED})
    desk.scan()
    desk.scan(options=ImportOptions(branch="other"))
    assert absences(desk) == []
    desk.scan(options=TOPIC)
    assert absences(desk) == [("topic", "gone", "removed")]


def test_a_branch_is_compared_with_its_own_last_report_and_not_with_the_main_branchs(desk):
    desk.finding()
    desk.write({"app/run.php": php({5: ENTRY, 15: SINK, 25: "other();"})})
    full = ImportOptions(branch="topic", full=True)
    desk.scan(claim(), options=full)
    for version in "12":
        desk.scan(options=full, tool={"name": "tiny", "version": version})
        assert absences(desk) == [("topic", "unreported", "unchanged")]


def test_code_that_moved_during_a_run_on_one_other_file_is_not_gone(desk):
    desk.finding(exhibit())
    desk.write({"app/run.php": FIXED, "app/moved.php": FIRST})
    desk.scan(files=[{"path": "index.php"}], options=ImportOptions(whole_scope=False))
    assert desk.scan().summary().unreported == 1


def test_the_audit_names_and_rebuilds_a_damaged_a_lost_and_a_stray_absence(desk):
    findings = desk.many(3)
    desk.scan(claim(exhibit("$step_2 = 2;", 2, path="app/many.php")), scope="many", status="partial")
    whole = absences(desk)
    Absence.objects.filter(finding=findings[1]).update(reason="late")
    Absence.objects.filter(finding=findings[2]).update(finding=findings[0], branch="x")
    assert [(each.name, each.field) for each in audit_project(desk.project)] == [(f.pk, "absences") for f in findings]
    assert (rebuild_summaries(desk.project), absences(desk)) == (3, whole)


@pytest.mark.django_db(transaction=True)
@pytest.mark.slow
def test_an_upgrade_keeps_each_current_reason_and_audits_clean(desk):
    desk.finding()
    desk.scan(status="failed")
    desk.write({"app/run.php": FIXED})
    desk.scan()
    for number, options in enumerate((ImportOptions(), TOPIC), 2):
        desk.scan(scope="late", scanned_at="2026-02-01T00:00:00Z", options=options, status="failed")
        late = claim(exhibit(f"$step_{number} = {number};", number, path="app/other.php"), rule=f"R{number}")
        desk.scan(late, scope="late", scanned_at="2026-01-01T00:00:00Z", options=options)
    before = sorted(Absence.objects.values_list("finding", "branch", "presence", "reason", "run", "last_seen"))
    call_command("migrate", "findings", "0005", verbosity=0)
    migrate()
    assert absences(desk) == [("", "gone", "removed"), ("", "unreported", "late"), ("topic", "unreported", "late")]
    assert sorted(Absence.objects.values_list("finding", "branch", "presence", "reason", "run", "last_seen")) == before
    assert Sightings.objects.get(change="unreported").reasons == [""]
