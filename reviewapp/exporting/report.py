"""One HTML file for a client: a cover, the contents, and each advisory. It loads nothing and runs nothing."""

import re
from collections import Counter
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any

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
from verifier.text import visible
from verifier.vocabulary import Severity

MAX_CONTENTS_ROWS = 500  # Rows on the cover, which are held until it is written.
_MAX_GAPS = 100
_STYLES = ("base", "parts", "finding", "advisory")
_WITHDRAWN = (FindingState.REJECTED, FindingState.RETRACTED)


def write(selection: ExportSelection) -> Iterator[str]:
    single = len(selection.numbers) == 1
    styles = "".join(Path(str(finders.find(f"css/{name}.css"))).read_text("utf-8") for name in _STYLES)
    context = {"project": selection.project, "styles": SafeString(styles), "format": EXPORT_FORMAT, "single": single}
    yield _render_part("report/start", context | _cover(selection))
    for entry in selection.entries():
        shown = advisory_context(entry)
        shown["notices"] = [each for each in (sentences.unpublished(entry), *shown["notices"]) if each]
        yield _render_part("advisory", shown | {"within": not single, "anchor": _anchor(entry)})
    yield _render_part("report/end", context)


def _cover(selection: ExportSelection) -> dict[str, Any]:
    severities, tally = Counter[Severity](), Counter[str]()
    contents: list[dict[str, object]] = []
    for entry in selection.entries():
        stands = entry.state not in _WITHDRAWN
        severities[entry.severity] += stands
        tally.update(all=1, withdrawn=not stands, confirmed=stands and entry.advisory.confirmed)
        tally.update(
            drafts=not entry.publication, embargoed=bool(entry.embargo), corrected=stands and bool(entry.corrections)
        )
        if len(contents) < MAX_CONTENTS_ROWS:
            contents.append(_contents_row(entry))
    gaps = [] if selection.of_publications else list(latest_gaps(selection.project)[: _MAX_GAPS + 1])
    return {
        "today": timezone.localdate(),
        "frozen": selection.of_publications,
        "severities": [(each, severities[each]) for each in reversed(Severity)],
        "standing": severities.total(),
        "tally": dict(tally),
        "contents": contents,
        "gaps": [sentences.gap(gap.path, gap.kind, gap.detail) for gap in gaps[:_MAX_GAPS]],
        "more_gaps": len(gaps) > _MAX_GAPS,
    }


def _contents_row(entry: ExportEntry) -> dict[str, object]:
    return {
        "anchor": _anchor(entry),
        "name": entry.name,
        "severity": entry.severity,
        "state": entry.state,
        "title": entry.advisory.title,
        "confirmed": entry.advisory.confirmed,
        "fixed": entry.disclosure.fixed_on,
    }


def _anchor(entry: ExportEntry) -> str:
    return entry.name.replace("#", "finding-")


def _render_part(template: str, context: dict[str, Any]) -> str:
    """A streamed response passes by the middleware that makes hidden characters visible."""
    html = visible(render_to_string(f"publishing/{template}.html", context))
    return re.sub(r"<U\+[0-9A-F]{4,5}>", lambda spelled: escape(spelled[0]), html)
