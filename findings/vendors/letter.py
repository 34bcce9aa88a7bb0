"""The covering letter. A person sends it, so it is plain text that they can change."""

from collections.abc import Iterator

from findings.dates import embargo_end, format_moment
from findings.ledger.event_data import VendorData
from findings.publishing.exports import sentences
from findings.publishing.retest_verdict import last_retest
from findings.vendors.package import archive_name
from findings.vendors.report import VendorReport
from findings.vocabulary import FindingState
from verifier.probes.vocabulary import ProbeVerdict
from verifier.text import count, one_line


def covering_letter(report: VendorReport, prepared: VendorData, *, with_probes: bool) -> str:
    entry, advisory = report.entry, report.entry.advisory
    product = advisory.component or advisory.project
    version = f", version {advisory.last_version}" if advisory.last_version else ""
    contents = ["the advisory, to read (advisory.md) and for tools (advisory.json)"]
    contents += ["the probes with which it was tested"] * with_probes
    contents += [f"{count(len(prepared.artifacts), 'file')} that the tests recorded"] * bool(prepared.artifacts)
    if entry.embargo:
        timing = f"We will not make it public before {format_moment(embargo_end(entry.embargo))}."
    else:
        timing = "The advisory is public already." if entry.is_public else "We have set no date for making it public."
    paragraphs = (
        f"Subject: Security flaw in {one_line(product)} ({entry.name})",
        f"Dear {report.vendor.name or 'maintainers'},",
        f"We have found a security flaw in {product}{version}:",
        f"  {one_line(advisory.title)}\n  Severity: {entry.severity}. {sentences.confirmation(advisory)}.",
        *_since_approval(report),
        f"The attached {archive_name(report)} holds:\n" + "\n".join(f"- {each}" for each in contents),
        f"Its SHA-256 is {prepared.digest}",
        f"Please confirm that you have received this, and tell us which version will fix it. {timing}",
        f"Regards,\n{advisory.project}",
    )
    return "\n\n".join(paragraphs)


def _since_approval(report: VendorReport) -> Iterator[str]:
    if report.entry.corrections:
        yield "The advisory has been corrected. The corrections stand at its top."
    if report.entry.state is FindingState.DISPUTED:
        yield "One of us disputes the finding, and that is not resolved yet."
    if any(each.disputed for each in report.unknowns):
        yield "One of us disputes a probe of its tests, and that is not resolved yet."
    if (retest := last_retest(report)) and retest.outcome is ProbeVerdict.REPRODUCED:
        yield f"We have tested version {retest.version}, which was to fix it. The flaw is still there."
