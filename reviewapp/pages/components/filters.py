"""Filters that every template has."""

from collections.abc import Iterable
from datetime import date, datetime
from functools import lru_cache
from html import escape

from django import template
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString

from findings.dates import embargo_end, format_moment
from findings.screen_words import EVIDENCE, plain
from reviewapp.pages.components.references import with_references
from verifier import text
from verifier.markdown.to_html import to_html
from verifier.vocabulary import Status

register = template.Library()

_SIGNS = {"good": "✓", "fair": "◎", "plain": "?", "warn": "≈", "bad": "✕"}
_AGE_UNITS = (("y", 365 * 86400), ("mo", 30 * 86400), ("d", 86400), ("h", 3600), ("min", 60))

register.filter(plain)


@register.filter
def label(word: str) -> str:
    return str(word).replace("_", " ").capitalize()


@register.filter
def spaced(word: str) -> str:
    return str(word).replace("_", " ")


@register.filter
def number(value: int | None) -> str:
    return f"{value or 0:,}"


@register.filter
def counted(value: int, noun: str) -> str:
    return text.count(value, *noun.split(","))


@register.filter
def safe_url(address: str) -> str:
    """Empty unless it is safe in a link: a report can hold `javascript:`."""
    return address if address.lower().startswith(("https://", "http://")) else ""


@register.filter
def markdown(source: str) -> SafeString:
    """For a claim, a comment or an advisory's words. It makes a block, so it cannot stand inside a `<p>`."""
    return SafeString(f'<div class="markdown">{to_html(source)}</div>')


@register.filter
def reason(source: str, finding_id: int | None) -> SafeString:
    """As `markdown`, with links to the findings and lines that it names."""
    html = to_html(source, lambda words: with_references(words, finding_id))
    return SafeString(f'<div class="markdown">{html}</div>')


@register.filter
def isolated(words: str) -> str:
    return text.isolated(words)


@register.filter
def embargo_moment(until: date) -> str:
    """When an embargo ends, in UTC and then in the reader's zone."""
    end = embargo_end(until)
    local = timezone.localtime(end)
    return format_moment(end) + (f" ({format_moment(local)})" if local.utcoffset() else "")


@register.simple_tag
def select_options(choices: Iterable[tuple[str, str]], chosen: str) -> SafeString:
    return SafeString(
        "".join(
            f'<option value="{escape(value)}"{" selected" * (value == chosen)}>{escape(words)}</option>'
            for value, words in choices
        )
    )


@register.filter
def explain_status(status: Status) -> str:
    return EVIDENCE[status].meaning


@register.filter
@lru_cache(64)
def severity_badge(severity: str) -> SafeString:
    return format_html('<span class="severity {}">{}</span>', severity, label(severity))


@register.filter
@lru_cache(64)
def evidence_badge(word: str) -> SafeString:
    """For a finding's grade or an exhibit's status."""
    tone, words, meaning = EVIDENCE[word]
    sign = "–" if word == "none" else _SIGNS[tone]
    return format_html(
        '<span class="mark {}" title="{}"><i aria-hidden="true">{}</i>{}</span>', tone, meaning, sign, words
    )


@register.filter
def age(since: datetime) -> str:
    """In its largest unit, such as "3 d"."""
    seconds = (timezone.now() - since).total_seconds()
    return next((f"{seconds // size:.0f} {unit}" for unit, size in _AGE_UNITS if seconds >= size), "now")
