"""Unknowns and runtime tests on other pages."""

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from findings.evidence.case import Case
from findings.models import Unknown
from findings.triage.awaited_unknown import awaited
from findings.unknowns.runtime_results import ResultNote, load_results, note_of, results_of
from verifier.probes.vocabulary import Result

register = template.Library()

_TONES: dict[str, str] = {Result.REPRODUCED: "bad", Result.CONTROL_HELD: "good"}


@register.filter
def outcome_badge(outcome: str) -> SafeString:
    return format_html('<span class="tag {}">{}</span>', _TONES.get(outcome, "warn"), Result(outcome).label.lower())


@register.filter
def result_notes(test: Unknown) -> list[ResultNote]:
    """Oldest first, after `load_results`."""
    return [note_of(result, test) for result in results_of(test)]


@register.simple_tag
def tests_of(case: Case) -> list[Unknown]:
    """Those that are open or have a result."""
    load_results(case.unknowns)
    return [each for each in case.unknowns if each.is_test and (each.is_open or each.tested_at)]


@register.filter
def pairs(headers: dict[str, str]) -> list[tuple[str, str]]:
    """In a template, a header that is called `items` would hide the method."""
    return list(headers.items())


@register.filter
def awaited_by(case: Case) -> Unknown | None:
    return awaited(case)
