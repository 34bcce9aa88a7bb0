"""The plain questions from which a CVSS vector is built."""

from functools import cache

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from findings.evidence.cvss_rubric import QUESTIONS


def rubric_html(posted: dict[str, str] | None = None) -> SafeString:
    """The rubric's questions, with the answers of a form that came back."""
    return (
        _render(posted)
        if posted and any(posted.get(name) for name in posted if name.startswith("cvss"))
        else _blank_rubric()
    )


@cache
def _blank_rubric() -> SafeString:
    return _render({})


def _render(posted: dict[str, str]) -> SafeString:
    versions = []
    for version, questions in QUESTIONS.items():
        fields = [(name := field_name(version, each.metric), each, posted.get(name, "")) for each in questions]
        versions.append({"version": version, "fields": fields, "open": any(answer for _, _, answer in fields)})
    return render_to_string("triage/rubric.html", {"versions": versions})


def field_name(version: str, metric: str) -> str:
    return f"cvss{version[0]}_{metric}"
