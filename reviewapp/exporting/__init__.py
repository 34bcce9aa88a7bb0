"""The export formats, for the page, the API and the command line."""

from collections.abc import Iterator
from importlib import import_module
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from verifier.errors import BadInput

if TYPE_CHECKING:
    from findings.publishing.exports.selection import ExportSelection


class ExportFormat(NamedTuple):
    label: str
    module: str  # With `write(selection)`. It is imported on use, so that the command line can list formats quickly.
    ending: str
    media_type: str = "application/json"


FORMATS = {
    "html": ExportFormat("HTML report", "reviewapp.exporting.report", "html", "text/html; charset=utf-8"),
    "markdown": ExportFormat(
        "Markdown", "findings.publishing.exports.as_markdown", "md", "text/markdown; charset=utf-8"
    ),
    "json": ExportFormat("JSON", "findings.publishing.exports.as_json", "json"),
    "csv": ExportFormat("CSV", "findings.publishing.exports.as_csv", "csv", "text/csv; charset=utf-8"),
    "sarif": ExportFormat("SARIF", "findings.publishing.exports.as_sarif", "sarif", "application/sarif+json"),
    "github-sarif": ExportFormat(
        "SARIF for GitHub, without rejected findings",
        "findings.publishing.exports.as_github_sarif",
        "sarif",
        "application/sarif+json",
    ),
    "osv": ExportFormat("OSV", "findings.publishing.exports.as_osv", "osv.json"),
    "cve": ExportFormat("Draft CVE record", "findings.publishing.exports.as_cve", "cve.json"),
    "openvex": ExportFormat("OpenVEX", "findings.publishing.exports.as_openvex", "openvex.json"),
}


def export(selection: "ExportSelection", name: str) -> Iterator[str]:
    """Produces the first piece at once, so that any error is raised before a response starts."""
    if name not in FORMATS:
        raise BadInput(f"Choose a format: {', '.join(FORMATS)}.")
    selection.check()
    pieces = import_module(FORMATS[name].module).write(selection)
    return chain([next(pieces)], pieces)
