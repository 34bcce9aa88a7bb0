"""Unknowns and runtime tests on other pages."""

from typing import NamedTuple

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from findings.evidence.case import FindingCase
from findings.models import Unknown
from findings.triage.awaited_unknown import awaited_unknown
from findings.unknowns.runtime_results import ResultNote, load_results, note_of, results_of
from verifier.probes.vocabulary import ProbeVerdict

register = template.Library()

_TONES: dict[str, str] = {ProbeVerdict.REPRODUCED: "bad", ProbeVerdict.CONTROL_HELD: "good"}


@register.filter
def outcome_badge(outcome: str) -> SafeString:
    return format_html(
        '<span class="tag {}">{}</span>', _TONES.get(outcome, "warn"), ProbeVerdict(outcome).label.lower()
    )


@register.filter
def result_notes(test: Unknown, case: FindingCase | None = None) -> list[ResultNote]:
    """Oldest first, after `load_results`."""
    return [note_of(result, test, case) for result in results_of(test)]


@register.simple_tag
def tests_of(case: FindingCase) -> list[Unknown]:
    """The finding's runtime tests that are open or have a result."""
    load_results(case.unknowns)
    return [each for each in case.unknowns if each.is_test and (each.is_open or each.tested_at)]


class LatestResult(NamedTuple):
    test: Unknown
    note: ResultNote


@register.simple_tag
def latest_result(case: FindingCase) -> LatestResult | None:
    """Of those that still count, and are not of a retest."""
    tests = (each for each in tests_of(case) if not each.fix_version)
    results = (LatestResult(test, note) for test in tests for note in result_notes(test, case) if note.counts)
    return max(results, key=lambda each: each.note.at, default=None)


@register.filter
def header_items(headers: dict[str, str]) -> list[tuple[str, str]]:
    """In a template, a header that is called `items` would hide the method."""
    return list(headers.items())


@register.filter
def awaited_unknown_of(case: FindingCase) -> Unknown | None:
    return awaited_unknown(case)
