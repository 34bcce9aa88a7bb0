from datetime import date

from django.contrib.auth.models import User

from findings.access import assignee_named
from findings.errors import Refused
from findings.ledger.append import NewEvent, append_event
from findings.ledger.event_data import RetestData
from findings.models import Event, Unknown
from findings.models.runtime import ProbeSet
from findings.publishing.version_ranges import is_one_version, require_fix_after_flaw
from findings.unknowns.actions.assign import record_assignment
from findings.unknowns.actions.raise_unknown import new_unknown
from findings.unknowns.locked_unknown import LockedUnknown
from findings.unknowns.runtime_results import load_results, note_of, results_of
from findings.user_text import clean_user_text
from findings.vendors.report import VendorReport, locked_report
from findings.vendors.retests import doubted_probes
from findings.vocabulary import Action, UnknownAction
from verifier.probes.vocabulary import ProbeVerdict
from verifier.text import one_line
from verifier.vocabulary import UnknownType


def start_retest(
    finding_id: int, *, by: User, fix_version: str, assignee: str = "", due: date | None = None, reason: str = ""
) -> Event:
    """Opens each test that reproduced the flaw anew, with its frozen probes, for the version that should fix it."""
    with locked_report(finding_id, by) as report:
        if running := [each.name for each in report.open_unknowns if each.fix_version]:
            raise Refused(f"A retest is open already: {', '.join(running)}.")
        version = one_line(clean_user_text(fix_version, report.project.pk))
        if not is_one_version(version) or not any(map(str.isdigit, version)):
            raise Refused("Name the one version to test, such as 2.4.1.")
        require_fix_after_flaw(report.entry.advisory, version)
        tester = assignee_named(report.project, assignee, by=by) if assignee else None
        retests = [_repeat(report, each, version) for each in tests_to_repeat(report)] or [
            _repeat(report, None, version)
        ]
        for locked in retests:
            locked.record(UnknownAction.RAISE, f"opened {locked.name}, to retest {version}", "" if tester else reason)
            if tester:
                record_assignment(locked, tester, due, reason)
        summary = f"asked {tester.username if tester else 'for somebody'} to retest it on {version}"
        data = RetestData(tuple(each.unknown.pk for each in retests), version)
        new = NewEvent(finding_id=finding_id, action=Action.RETEST, by=by, summary=summary, reason=reason, data=data)
        return append_event(new, report.finding)


def tests_to_repeat(report: VendorReport) -> list[Unknown]:
    """The latest test of each assertion that was reproduced. Probes that never showed the flaw cannot show its fix."""
    load_results(report.unknowns)
    doubted = doubted_probes(report) if any(each.probes_digest for each in report.unknowns) else set()
    return list(
        {
            test.assertion: test
            for test in report.unknowns
            for result in results_of(test)
            if result.outcome == ProbeVerdict.REPRODUCED
            and note_of(result, test).counts
            and result.probes_digest not in doubted
        }.values()
    )


def _repeat(report: VendorReport, test: Unknown | None, version: str) -> LockedUnknown:
    assertion = test.assertion if test else report.entry.advisory.title
    frozen = ProbeSet.objects.filter(unknown=test, digest=test.probes_digest).first() if test else None
    stated = {"fix_version": version, "probes_digest": frozen and frozen.digest}
    locked = new_unknown(report.access, report, UnknownType.NEEDS_RUNTIME_TEST, assertion, **stated)
    if frozen:
        ProbeSet.objects.create(
            unknown=locked.unknown, digest=frozen.digest, content=frozen.content, by_id=frozen.by_id, at=frozen.at
        )
    return locked
