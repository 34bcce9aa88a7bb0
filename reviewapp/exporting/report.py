"""One HTML file for a client: a cover, the contents, and each advisory. It loads nothing and runs nothing."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import date
from pathlib import Path
from typing import NamedTuple, TypedDict

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.safestring import SafeString

from findings.publishing.exports import sentences
from findings.publishing.exports.as_json import latest_gaps
from findings.publishing.exports.entries import ExportEntry
from findings.publishing.exports.selection import ExportSelection
from findings.vocabulary import FindingState
from reviewapp.pages.publishing.presenters.advisory import advisory_context
from verifier.published_advisory import EXPORT_FORMAT
from verifier.text import visible_in_html
from verifier.vocabulary import Severity

MAX_CONTENTS_ROWS = 500  # Rows on the cover, which are held until it is written.
_MAX_GAPS = 100
_STYLES = ("base", "parts", "finding", "advisory")
_WITHDRAWN = (FindingState.REJECTED, FindingState.RETRACTED)


class _ContentsRow(NamedTuple):
    anchor: str
    name: str
    severity: Severity
    state: FindingState
    title: str
    confirmed: bool
    fixed: date | None


class _CoverContext(TypedDict):
    today: date
    frozen: bool
    left_out: str
    severities: list[tuple[Severity, int]]
    finding_count: int  # Findings that are neither rejected nor retracted.
    tally: dict[str, int]
    contents: list[_ContentsRow]
    gaps: list[str]
    more_gaps: bool


def write(selection: ExportSelection) -> Iterator[str]:
    single = len(selection.numbers) == 1
    styles = "".join(Path(str(finders.find(f"css/{name}.css"))).read_text("utf-8") for name in _STYLES)
    context = {"project": selection.project, "styles": SafeString(styles), "format": EXPORT_FORMAT, "single": single}
    yield _render_part("report/start", {**context, **_cover(selection)})
    for entry in selection.entries():
        shown = advisory_context(entry)
        shown["notices"] = [each for each in (sentences.unpublished(entry), *shown["notices"]) if each]
        yield _render_part("advisory", {**shown, "in_report": not single, "anchor": _anchor(entry)})
    yield _render_part("report/end", context)


def _cover(selection: ExportSelection) -> _CoverContext:
    severities, tally = Counter[Severity](), Counter[str]()
    contents: list[_ContentsRow] = []
    for entry in selection.entries():
        counts = entry.state not in _WITHDRAWN
        severities[entry.severity] += counts
        tally.update(all=1, withdrawn=not counts, confirmed=counts and entry.advisory.confirmed)
        tally.update(
            drafts=not entry.publication, embargoed=bool(entry.embargo), corrected=counts and bool(entry.corrections)
        )
        if len(contents) < MAX_CONTENTS_ROWS:
            contents.append(_contents_row(entry))
    gaps = [] if selection.of_publications else list(latest_gaps(selection.project)[: _MAX_GAPS + 1])
    return {
        "today": timezone.localdate(),
        "frozen": selection.of_publications,
        "left_out": sentences.left_out(selection.stated_left_out),
        "severities": [(each, severities[each]) for each in reversed(Severity)],
        "finding_count": severities.total(),
        "tally": dict(tally),
        "contents": contents,
        "gaps": [sentences.gap(gap.path, gap.kind, gap.detail) for gap in gaps[:_MAX_GAPS]],
        "more_gaps": len(gaps) > _MAX_GAPS,
    }


def _contents_row(entry: ExportEntry) -> _ContentsRow:
    return _ContentsRow(
        anchor=_anchor(entry),
        name=entry.name,
        severity=entry.severity,
        state=entry.state,
        title=entry.advisory.title,
        confirmed=entry.advisory.confirmed,
        fixed=entry.disclosure.fixed_on,
    )


def _anchor(entry: ExportEntry) -> str:
    return entry.name.replace("#", "finding-")


def _render_part(template: str, context: Mapping[str, object]) -> str:
    """A streamed response skips the middleware that makes hidden characters visible, so this does it."""
    return visible_in_html(render_to_string(f"publishing/{template}.html", context))
