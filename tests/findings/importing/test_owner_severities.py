import json

import pytest
from django.db import connections

from findings.access import access_project
from findings.db.locks import LockKind
from findings.errors import ChangedMeanwhile, Forbidden, Refused
from findings.importing.actions.set_severity import set_severity
from findings.importing.ci_builds import import_build
from findings.importing.options import ImportOptions
from findings.importing.owner_severities import OwnerSeverities
from findings.models import Finding, Project
from findings.models.remediation import Clock
from findings.remediation.due_clocks import with_severity
from findings.triage.actions.downgrade import downgrade
from findings.upkeep.actions.rebuild_summaries import rebuild_summaries
from findings.upkeep.audit import audit_project
from tests.support.desk import run_file
from tests.support.queues import file, note, titles
from tests.verifier.readers.reading import read_saved
from verifier.vocabulary import Severity

ASSERTS = [note(f"Assert {n}", f"{n}.py", rule="S101") for n in range(2)]
PICKLE = note("Pickle", "p.py", rule="S301", severity="medium")


def rate(desk, severity, rule="S101", by="owner", **changes):
    given = {"seen": OwnerSeverities(desk.project.pk).version, "tool": "tiny", "reason": "Only style."} | changes
    access = access_project(getattr(desk.cast, by), "shop")
    return set_severity(access, rule=rule, severity=severity and Severity(severity), **given)[1]


def severities(desk):
    assert list(audit_project(desk.project)) == []
    return [each.severity for each in desk.project.findings.order_by("id")]


def test_it_orders_and_filters_the_queue_decides_nothing_and_is_logged(desk):
    found = file(desk, *ASSERTS, PICKLE)
    assert rate(desk, "low") == 2
    assert titles(desk) == ["Pickle", "Assert 0", "Assert 1"]
    assert (titles(desk, severity="low"), titles(desk, severity="high")) == (["Assert 0", "Assert 1"], [])
    first = Finding.objects.get(pk=found["Assert 0"].pk)
    assert (first.claimed_severity, first.decided_severity, first.version, first.events.count()) == ("high", "", 1, 0)
    logged = desk.project.events.latest("id")
    assert (logged.by.username, logged.summary) == ("owner", "set the severity of rule S101 of tiny to low")


def test_a_rules_setting_wins_over_its_tools_and_each_can_be_removed(desk):
    file(desk, *ASSERTS, PICKLE)
    file(desk, ASSERTS[0], tool="other")
    rate(desk, "info")
    assert rate(desk, "low", rule="") == 1
    assert severities(desk) == ["info", "info", "low", "high"]
    rate(desk, None)
    assert severities(desk) == ["low", "low", "low", "high"]
    rate(desk, None, rule="")
    assert severities(desk) == ["high", "high", "medium", "high"]


def test_later_imports_take_it_also_for_a_finding_that_the_tool_rates_anew(desk):
    file(desk, ASSERTS[0])
    rate(desk, "low")
    file(desk, ASSERTS[0] | {"severity": "critical"}, ASSERTS[1], PICKLE)
    assert severities(desk) == ["low", "low", "medium"]


def test_a_persons_severity_wins_and_a_publication_keeps_its_digest(desk):
    publication = desk.publish(desk.finding(rule="S101"))
    promoted, downgraded, _ = desk.many(3, rule="S101")
    desk.promote(promoted)
    desk.act(downgrade, downgraded, severity=Severity.MEDIUM, reason="Unlikely.")
    seen = desk.seen(promoted)
    rate(desk, "info")
    assert severities(desk) == ["high", "high", "medium", "info"]
    assert (desk.seen(promoted), desk.project.publications.get().digest) == (seen, publication.digest)


def test_a_promotion_without_a_score_and_its_deadline_take_it(desk, signed_in):
    Project.objects.update(remediates=True)
    finding = desk.finding(rule="S101")
    rate(desk, "low")
    signed_in("reviewer").post(f"/findings/{finding.pk}/promote/", {"version": 1})
    assert with_severity(Clock.objects.all()).get().severity == "low"


def test_a_build_fails_by_it(desk):
    def failing(*claims):
        report = read_saved("run.json", run_file(*claims))
        built = import_build(desk.project, report, None, ImportOptions(), lambda *step: None, Severity.HIGH)
        return [(each.title, each.severity) for each in built.failing_findings]

    file(desk, ASSERTS[0], PICKLE)
    rate(desk, "low")
    rate(desk, "critical", rule="S301")
    again = note("Again", "q.py", rule="S301", severity="low")
    assert failing(*ASSERTS, PICKLE, again) == [("Again", "critical")]


def test_the_audit_finds_and_mends_a_wrong_copy(desk):
    file(desk, *ASSERTS)
    rate(desk, "low")
    Finding.objects.update(owner_severity="")
    assert [each.field for each in audit_project(desk.project)] == ["owner_severity"] * 2
    rebuild_summaries(desk.project)
    assert severities(desk) == ["low", "low"]


@pytest.mark.parametrize(
    ("changes", "error", "words"),
    [
        ({"by": "approver"}, Forbidden, "owner"),
        ({"seen": 7}, ChangedMeanwhile, "changed"),
        ({"reason": " "}, Refused, "needs a reason"),
        ({"rule": "s101"}, Refused, "has the rule “s101”"),
        ({"tool": "Tiny"}, Refused, "of the tool “Tiny”"),
    ],
)
def test_a_refused_setting_changes_nothing(desk, changes, error, words):
    file(desk, ASSERTS[0])
    with pytest.raises(error, match=words):
        rate(desk, "low", **changes)
    assert severities(desk) == ["high"]


def test_it_does_not_wait_for_an_import(desk):
    file(desk, ASSERTS[0])
    other = connections["default"].copy()
    other.cursor().execute("SELECT pg_advisory_lock(%s, %s)", [int(LockKind.IMPORT), desk.project.pk])
    try:
        with pytest.raises(Refused, match="An import"):
            rate(desk, "low")
    finally:
        other.close()


def test_the_page_sets_it_and_the_row_the_finding_and_the_export_show_both(desk, signed_in):
    finding, owner = desk.finding(), signed_in("owner")
    fields = {"seen": 0, "tool": "tiny", "rule": "R1", "severity": "low", "reason": "Only style."}
    assert "is now low, for 1 finding" in owner.post("/p/shop/severities/", fields, follow=True).text
    stale = owner.post("/p/shop/severities/", fields | {"reason": "My words"})
    assert (stale.status_code, "My words" in stale.text) == (409, True)
    assert "claimed high" in owner.get("/p/shop/").text
    assert "Set by an owner" in owner.get(f"/findings/{finding.pk}/").text
    (exported,) = json.loads(owner.get("/p/shop/export/?format=json&what=findings").getvalue())["findings"]
    assert (exported["severity"], exported["claimed_severity"]) == ("low", "high")
