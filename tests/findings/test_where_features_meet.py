"""Pairs of features, each of which works alone."""

from contextlib import nullcontext
from datetime import date
from unittest import mock

import pytest

from findings.errors import ChangedMeanwhile, Refused
from findings.evidence.embargoes import embargo_of, embargoed_findings
from findings.importing.ci_builds import build_result
from findings.importing.options import ImportOptions
from findings.importing.source_attachment import attach_source
from findings.merging.actions.merge import merge
from findings.merging.actions.split import split
from findings.merging.plan import MergePlan
from findings.models.runs import Variant
from findings.publishing.actions.correct import correct
from findings.publishing.actions.resolve_dispute import resolve
from findings.publishing.actions.retract import retract
from findings.publishing.amendments import disclosures_of
from findings.publishing.editable_disclosure import EditableDisclosure
from findings.publishing.gate import blockers
from findings.publishing.public_content import draft_content
from findings.remediation.actions.record_fix import record_fix
from findings.remediation.tick import tick
from findings.triage.actions.dispute import dispute
from findings.triage.actions.reopen import reopen
from findings.upkeep.audit import audit_project
from reviewapp.pages.publishing.forms import DisclosureForm
from tests.findings.importing.test_reformatting import FULL, cite
from tests.findings.importing.test_rescans import counts, now
from tests.findings.importing.test_setting_aside import set_aside
from tests.findings.merging.test_what_a_merge_carries import twins  # noqa: F401
from tests.findings.publishing.disclosing import days_ahead, embargo, record_disclosure
from tests.support.desk import ENTRY, SINK, claim, exhibit, php, verdict
from tests.support.runtime import freeze, open_test, record
from verifier.sources import open_source
from verifier.vocabulary import Severity

pytestmark = pytest.mark.slow


def rewrite(desk):
    desk.write({"app/run.php": php({5: ENTRY, 15: "system( 'ls' );"})})
    return desk.scan(claim(exhibit(ENTRY, 5, "entrypoint"), exhibit("system( 'ls' );")))


def test_a_result_is_of_the_code_that_was_tested(desk):
    def standing():
        case = desk.case(finding)
        return draft_content(case).advisory.confirmed, "test_open" in [each.name for each in blockers(case, None)]

    (finding, test), reproduced = open_test(desk), ("reproduced", "reproduced", "control_held")
    freeze(desk, test)
    record(desk, test, *reproduced)
    assert standing() == (True, False)
    rewrite(desk)
    assert standing() == (False, True)
    with pytest.raises(ChangedMeanwhile, match="code changed"):
        record(desk, test, *reproduced)
    record(desk, test, *reproduced, rewrite_seen=desk.case(finding).last_rewrite.pk)
    assert standing() == (True, False)


def test_a_merge_lets_no_retracted_publication_out_before_the_groups_embargo(desk, twins):  # noqa: F811
    kept, twin = twins
    desk.publish(kept, embargo_until=days_ahead(5))
    desk.act(retract, kept, "approver", reason="Too soon.")
    desk.act(reopen, kept)
    embargo(desk, twin, days_ahead(90))
    desk.act(merge, twin, other=kept.pk, seen=MergePlan(desk.case(twin), desk.case(kept)).digest)
    assert disclosures_of(kept.publications.get())[-1].embargo_until == days_ahead(90)


def test_a_finding_that_is_split_off_keeps_the_groups_embargo(desk, twins):  # noqa: F811
    kept, twin = twins
    desk.act(merge, twin, other=kept.pk)
    embargo(desk, kept, days_ahead(9))
    desk.act(split, twin, other=kept.pk)
    assert draft_content(desk.case(twin)).disclosure.embargo_until == days_ahead(9)


def test_a_run_takes_back_a_fix_with_its_version_until_that_run_is_set_aside(workshop, desk):
    def after_a_tick():
        workshop.tick()
        disclosure = draft_content(desk.case(finding)).disclosure
        return workshop.clock(finding).status, disclosure.fixed_on, disclosure.fixed_in

    finding = workshop.promoted()
    workshop.tend(record_fix, finding, fix="Escaped.", fix_version="3.0")
    workshop.on_day(2)
    mistaken = desk.scan(claim(), tool={"name": "tiny", "version": "2"})
    assert after_a_tick() == ("running", None, "")
    set_aside(desk, mistaken)
    assert after_a_tick() == ("fixed", date(2027, 3, 1), "3.0")


@pytest.mark.parametrize("ending", ["amended", "fixed again", "run set aside", "retracted"])
def test_a_published_fix_that_a_run_takes_back_may_need_a_correction(workshop, desk, signed_in, ending):
    def flagged():
        workshop.tick()
        pages = ("/p/shop/approvals/", f"/findings/{finding.pk}/", "/p/shop/publications/1/")
        return {all(words in approver.get(page).text for words in ("a correction", "fix taken back")) for page in pages}

    finding, approver = workshop.promoted(), signed_in("approver")
    workshop.tend(record_fix, finding, fix="Escaped.", fix_version="3.0")
    desk.approve(finding)
    assert flagged() == {False}
    workshop.on_day(2)
    approver, run = signed_in("approver"), desk.scan(claim(), tool={"name": "tiny", "version": "2"})
    assert flagged() == {True}
    desk.act(correct, finding, "approver", reason="A typing error.")
    record_disclosure(desk, finding, "approver", cve="CVE-2027-1111")
    assert (flagged(), disclosures_of(finding.publications.get())[-1].fixed_in) == ({True}, "3.0")
    if ending == "amended":
        record_disclosure(desk, finding, "approver", fixed_on=None, fixed_in="")
    elif ending == "fixed again":
        workshop.tend(record_fix, finding, fix="Escaped twice.", fix_version="3.1")
        assert flagged() == {True}
        record_disclosure(desk, finding, "approver", fixed_on=days_ahead(0), fixed_in="3.1")
    elif ending == "run set aside":
        set_aside(desk, run)
    else:
        desk.act(retract, finding, "approver", reason="It was wrong.")
    assert flagged() == {False}


@pytest.mark.parametrize("disputed", ["before the run", "after it"])
def test_a_dismissed_dispute_does_not_keep_a_mistaken_runs_reopening(desk, disputed):
    desk.reject(finding := desk.finding())
    mistaken = rewrite(desk) if disputed == "after it" else None
    desk.act(dispute, finding, "tester", reason="Is it?")
    mistaken = mistaken or rewrite(desk)
    desk.act(resolve, finding, "colleague", upheld=False, reason="It is.")
    assert finding.state == "open"
    set_aside(desk, mistaken)
    assert now(finding, "state") == ("rejected",)


CODE = "def run(data):\n    one()\n    eval(data)\n    two()\n"
EDITED = CODE.replace("eval(data)", "eval(data.strip())  # nosec")


@pytest.mark.parametrize(("reported", "expected"), [(False, "unreported"), (True, "known")])
def test_a_sink_that_is_edited_and_silenced_in_a_renamed_file_is_not_gone(desk, reported, expected):
    desk.write({"a.py": CODE})
    desk.promote(desk.finding(cite(CODE, 3)))
    desk.write({"a.py": None, "b.py": EDITED})
    assert counts(desk.scan(*[claim(cite(EDITED, 3, path="b.py"))] * reported, options=FULL)) == {expected: 1}


def test_a_finding_that_never_had_a_source_is_not_gone_under_a_silencing_comment(desk):
    desk.scan(claim(cite(CODE, 3)), source=False)
    desk.write({"a.py": CODE.replace("eval(data)", "eval(data)  # nosec")})
    assert counts(desk.scan(options=FULL)) == {"unreported": 1}


@pytest.mark.parametrize("linked", [True, False], ids=["a variant", "a copy that the first release made"])
def test_a_merged_pull_request_that_edits_a_sink_keeps_the_finding(desk, linked):
    desk.write({"a.py": CODE})
    desk.publish(finding := desk.finding(cite(CODE, 3)), waivers={"not_alone": "Plain."})
    desk.write({"a.py": (edited := CODE.replace("eval(data)", "eval(data.strip())"))})
    with nullcontext() if linked else mock.patch.object(Variant.objects, "bulk_create"):
        desk.scan(claim(cite(edited, 3)), options=ImportOptions(branch="pr"))
    assert counts(desk.scan(claim(cite(edited, 3)))) == {"known": 1}
    assert now(finding, "presence", "state", "flag") == ("present", "published", "evidence_changed")


def test_a_builds_log_has_no_word_of_a_finding_under_embargo(desk):
    imported = desk.scan(claim(), options=ImportOptions(branch="pr"))
    embargo(desk, desk.project.findings.get(), days_ahead(9))
    (listed,) = build_result(imported, Severity.HIGH).failing_findings
    assert (listed.path, listed.title) == ("", "Under embargo")


@pytest.mark.parametrize("held", ["original", "variant"])
def test_a_finding_and_its_variant_share_their_embargo(desk, held):
    original, variant = variant_of_a_finding(desk)
    one, other = (original, variant) if held == "original" else (variant, original)
    embargo(desk, one, days_ahead(30))
    assert (embargo_of(other.pk), embargoed_findings().count()) == (days_ahead(30), 2)
    desk.promote(other)
    assert [each.name for each in blockers(desk.case(other), None)] == ["variant_embargoed"]
    embargo(desk, other, days_ahead(30))
    assert blockers(desk.case(other), None) == []


@pytest.mark.parametrize("old_line_stays", [False, True])
def test_a_sink_that_is_refactored_within_its_function_is_the_same_finding(desk, old_line_stays):
    def scan(*body):
        lines = ["def run(data):", *(f"    {line}" for line in body)]
        desk.write({"app/run.py": "\n".join(lines) + "\n"})
        sink = next(number for number, line in enumerate(lines) if "eval" in line)
        desk.scan(claim(exhibit(lines[sink], sink + 1, path="app/run.py")))

    scan("result = eval(data)", "return result")
    kept = ["result = eval(data)"] * old_line_stays
    scan("cleaned = data.strip()", "out = eval(cleaned, {})", "result = out", *kept, "return result")
    assert list(desk.project.findings.order_by("id").values_list("presence", flat=True)) == (
        ["unreported", "present"] if old_line_stays else ["present"]
    )


def variant_of_a_finding(desk):
    original = desk.finding()
    desk.write({"app/run.php": php({5: ENTRY, 15: "system( trim( $cmd ) );"})})
    desk.scan(claim(exhibit(ENTRY, 5, "entrypoint"), exhibit("system( trim( $cmd ) );")), branch="topic")
    return original, Variant.objects.get().finding


def test_a_variants_embargo_holds_a_finding_that_is_merged_into_its_original(desk):
    desk.scan(claim(), tool={"name": "other"})
    twin = desk.project.findings.get()
    original, variant = variant_of_a_finding(desk)
    desk.act(merge, twin, other=original.pk)
    embargo(desk, variant, days_ahead(30))
    assert (embargo_of(twin.pk), embargoed_findings().count()) == (days_ahead(30), 3)


def test_a_longer_embargo_holds_the_publication_of_a_variant_too(desk):
    original, variant = variant_of_a_finding(desk)
    embargo(desk, variant, days_ahead(10))
    publication = desk.publish(variant)
    embargo(desk, original, days_ahead(30))
    assert disclosures_of(publication)[-1].embargo_until == days_ahead(30)
    with pytest.raises(Refused, match=f"#{original.pk} is the same flaw"):
        embargo(desk, variant, None)
    embargo(desk, variant, None, also=[original.pk])
    assert (disclosures_of(publication)[-1].embargo_until, embargo_of(original.pk)) == (None, None)


def test_an_embargo_that_a_merge_brings_holds_the_publication_of_a_variant(desk):
    desk.scan(claim(), tool={"name": "other"})
    twin = desk.project.findings.get()
    original, variant = variant_of_a_finding(desk)
    embargo(desk, variant, days_ahead(10))
    publication = desk.publish(variant)
    embargo(desk, twin, days_ahead(30))
    desk.act(merge, twin, other=original.pk, seen=MergePlan(desk.case(twin), desk.case(original)).digest)
    assert disclosures_of(publication)[-1].embargo_until == days_ahead(30)


def test_a_finding_without_source_is_not_gone_while_its_quote_stands_in_a_later_one(desk):
    desk.scan(claim(), source=False)
    desk.scan(options=FULL)
    assert desk.project.findings.get().presence == "unreported"
    desk.write({"app/run.php": php({5: ENTRY}), "app/new.php": php({9: SINK})})
    desk.scan(options=FULL)
    assert desk.project.findings.get().presence == "unreported"
    desk.write({"app/new.php": None})
    desk.scan(options=FULL)
    assert desk.project.findings.get().presence == "gone"


def test_attaching_a_source_takes_back_a_gone_that_it_disproves(workshop, desk):
    other = claim(exhibit(ENTRY, 5), id="D2", rule="R2")
    desk.scan(claim(), other, source=False)
    desk.promote(finding := desk.project.findings.earliest("id"))
    (run,) = desk.scan(other, source=False, options=FULL).runs
    attach_source(run, open_source(desk.folder), ImportOptions())
    tick()
    finding.refresh_from_db()
    assert (finding.presence, finding.clock.status, audit_project(desk.project)) == ("unreported", "running", [])


@pytest.mark.parametrize("change", [{".semgrepignore": "app/\n"}, {"app/run.php": php({5: ENTRY, 15: SINK}, 60_000)}])
def test_a_file_that_the_tool_may_have_skipped_makes_nothing_gone(desk, change):
    desk.scan(claim(), tool={"name": "Semgrep OSS"}, options=FULL)
    desk.write({"app/run.php": php({5: ENTRY, 15: SINK, 28: "other();"})} | change)
    result = desk.scan(tool={"name": "Semgrep OSS"}, options=FULL)
    assert (result.summary().unreported, len(result.warnings)) == (1, int("app/run.php" in change))


def test_a_verifiers_second_thought_does_not_clear_the_test_of_a_promoted_finding(desk):
    desk.promote(finding := desk.finding(verifications=verdict("needs_runtime_test")))
    desk.finding(verifications=verdict("supported"))
    assert [each.name for each in blockers(desk.case(finding), None)] == ["test_open"]


def test_an_amendment_does_not_overwrite_a_fix_that_was_recorded_meanwhile(workshop, desk):
    desk.publish(finding := desk.finding())
    seen = DisclosureForm(current=EditableDisclosure(finding).dates_shown).shown
    record_fix(finding.pk, by=desk.cast.reviewer, version=finding.clock.version, fix="Escaped.", fix_version="2.14")
    with pytest.raises(ChangedMeanwhile):
        record_disclosure(desk, finding, "approver", fixed_in="2.15", seen=seen)
