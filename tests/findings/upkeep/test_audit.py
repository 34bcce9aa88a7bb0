import json

import pgtrigger
import pytest
from click.testing import CliRunner

from findings.db.bulk import run_sql
from findings.models import Event, Excerpt, Finding, PendingFacets, Publication, Track
from findings.upkeep.actions.rebuild_summaries import rebuild_summaries
from findings.upkeep.audit import audit_project, audit_triggers
from reviewapp import boot
from reviewapp.cli import main
from tests.formats import rich
from tests.formats.contents import rows


def named(project):
    return [(each.kind, each.name, each.field) for each in audit_project(project)]


def test_a_project_with_a_long_history_audits_clean_and_each_damaged_field_is_named_and_rebuilt(desk):
    rich.fill(desk)
    assert named(desk.project) == []
    whole, finding = rows()["findings.Finding"], Finding.objects.get(state="rejected")
    damage = {"state": "open", "version": 1, "struck": None, "added": None, "assignee_id": desk.cast.owner.pk}
    damage |= {"title": "x", "search": "x", "claimed_severity": "info", "evidence": "refused", "presence": "gone"}
    damage |= {"verdict": "unsupported", "branch": "x", "path": "x", "failed_gate": "", "flag": "test_result"}
    Finding.objects.filter(pk=finding.pk).update(**damage)
    Track.objects.filter(pk=finding.pk).update(anchoring=finding.anchorings.earliest("id"))
    assert sorted(named(desk.project)) == [("finding", finding.pk, name) for name in sorted([*damage, "anchoring"])]
    assert rebuild_summaries(desk.project) == 1
    assert (named(desk.project), rows()["findings.Finding"]) == ([], whole)


def test_facets_on_their_way_from_an_import_are_no_difference(desk):
    finding = desk.finding()
    Finding.objects.update(title="The old title")
    PendingFacets.objects.create(project=desk.project, finding=finding, facets={"title": finding.title})
    assert named(desk.project) == []


def test_an_edited_publication_and_an_edited_excerpt_are_named(desk):
    publication, sink = desk.publish(desk.finding()), Excerpt.objects.get(text__startswith="system")
    with pgtrigger.ignore():
        Publication.objects.update(content=publication.content | {"severity": "low"})
        Excerpt.objects.filter(pk=sink.pk).update(text="harmless();")
    assert named(desk.project) == [("publication", 1, "digest"), ("excerpt", sink.digest, "the digest of its text")]


def test_a_deleted_event_breaks_the_chain(desk):
    finding = desk.finding()
    promotion, rejection = desk.promote(finding), desk.reject(finding)
    run_sql("SET LOCAL session_replication_role = replica")
    Event.objects.filter(pk=promotion.pk)._raw_delete("default")
    assert {("event", rejection.pk, "the earlier state"), ("event", rejection.pk, "version")} < set(named(desk.project))


def test_a_trigger_that_was_switched_off_is_named(db):
    run_sql("ALTER TABLE findings_event DISABLE TRIGGER USER")
    assert "table findings_event: the trigger append_only is “off”, and should be “on”" in map(str, audit_triggers())


@pytest.mark.parametrize(("flags", "status", "differences"), [([], 1, 1), (["--repair"], 0, 0)])
def test_the_command_fails_while_anything_differs(desk, monkeypatch, flags, status, differences):
    monkeypatch.setattr(boot, "ready", lambda: None)
    desk.finding()
    Finding.objects.update(state="promoted")
    done = CliRunner().invoke(main, ["audit", "--json", *flags])
    assert (done.exit_code, len(json.loads(done.stdout)["differences"])) == (status, differences)
