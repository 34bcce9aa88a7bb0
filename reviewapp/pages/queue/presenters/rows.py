"""Builds a row of the queue in Python. A template takes ten times as long, and a page has fifty rows."""

from html import escape

from django.utils.safestring import SafeString

from findings.queue.rows import QueueRow
from reviewapp.pages.components.filters import age, evidence_badge, severity_badge, spaced
from reviewapp.pages.unknowns.tags import outcome_badge
from verifier.text import visible_in_html
from verifier.vocabulary import Verdict


def row_html(
    row: QueueRow, *, selectable: bool, project: str = "", query: str = "", replaces: bool = False
) -> SafeString:
    """With `replaces`, htmx puts it in the place of the row that the page holds."""
    box = f'<input type="checkbox" name="finding" value="{row.id:d}:{row.version:d}" aria-label="Select #{row.id:d}">'
    is_answered = row.test_outcome and row.verdict == Verdict.NEEDS_RUNTIME_TEST
    source = f"{row.tool} {row.rule}" if row.reporter is None else row.reporter or "written report"
    said = source if is_answered or not row.verdict else spaced(row.verdict)
    facts = [
        _span(f"state {row.state}", row.state) if row.state != "open" else "",
        _span("tag warn", spaced(row.flag)) if row.flag else "",
        _span("tag turn", "same lines as #{}, {}".format(*row.twin)) if row.twin else "",
        *(_span("tag", tag) for tag in row.tags),
        f"<span>@{escape(row.assigned_to)}</span>" if row.assigned_to else "",
        outcome_badge(row.test_outcome) if row.test_outcome else "",
        _span("clip", " · ".join(filter(None, (project, row.component if row.path else "", said)))),
    ]
    code = f"<code>{visible_in_html(escape(row.code))}</code>" if row.code else ""
    swap = ' hx-swap-oob="true"' if replaces else ""
    return SafeString(
        f'<li id="row-{row.id:d}" data-state="{escape(row.state)}"{swap}>{box if selectable else ""}'
        f'<a href="/findings/{row.id:d}/{"?" * bool(query)}{escape(query)}"><b>{escape(row.short_title)}</b>'
        f'<span class="since">#{row.id:d} · {age(row.created_at)}</span>{code}'
        f'<span class="where"><bdi>{escape(row.where)}</bdi></span><span class="facts">'
        f"{severity_badge(row.shown_severity)}{evidence_badge(row.evidence)}{''.join(facts)}</span></a></li>"
    )


def _span(classes: str, text: str) -> str:
    return f'<span class="{escape(classes)}">{escape(text)}</span>'
