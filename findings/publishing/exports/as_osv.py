"""OSV records. Their ids begin with `x_`, as those of a private database must."""

from collections.abc import Iterator

from msgspec.structs import replace

from findings.publishing.exports import as_markdown
from findings.publishing.exports.entries import ExportEntry
from findings.publishing.exports.identifiers import advisory_ids, advisory_url, ecosystem, timestamp
from findings.publishing.exports.json_streaming import vulnerability_records, without_empty
from findings.publishing.exports.selection import ExportSelection
from findings.publishing.version_ranges import VersionRange, affected_versions, first_versions


def write(selection: ExportSelection) -> Iterator[str]:
    return vulnerability_records(selection, _record)


def _record(entry: ExportEntry) -> dict[str, object]:
    advisory, publication, score = entry.advisory, entry.publication, entry.score
    return without_empty(
        schema_version="1.7.0",
        id=f"x_{entry.name}" if publication else f"x_{entry.project.slug.upper()}-DRAFT-{entry.name[1:]}",
        modified=timestamp(entry.modified),
        published=publication and timestamp(publication.at),
        withdrawn=entry.retraction and timestamp(entry.retraction.at),
        aliases=advisory_ids(entry),
        summary=advisory.title,
        details=as_markdown.details(entry),
        severity=score and [{"type": f"CVSS_V{score.vector[5]}", "score": score.vector}],
        affected=[_affected(entry)] if advisory.component else [],
        references=[{"type": "ADVISORY" if publication else "WEB", "url": advisory_url(entry)}],
        credits=[{"name": advisory.credit, "type": "FINDER"}] if advisory.credit else [],
        database_specific=without_empty(
            state=entry.state,
            draft=not publication,
            severity=entry.severity.upper(),
            confirmed=advisory.confirmed,
            cwe_ids=[f"CWE-{number}" for number in advisory.cwe],
            embargo_until=entry.embargo and str(entry.embargo),
            digest=entry.digest,
        ),
    )


def _affected(entry: ExportEntry) -> dict[str, object]:
    advisory, known = entry.advisory, ecosystem(entry.advisory)
    ranges, examined, fixes = entry.versions
    if fixes and not any(each.first in first_versions(advisory.first_version) for each in ranges):
        # `introduced` calls every earlier version safe. Nobody said where the flaw begins.
        ranges = affected_versions(replace(advisory, first_version="0"), entry.disclosure.fixed_in).ranges
    return without_empty(
        package=known and {"ecosystem": known.osv, "name": advisory.component},
        ranges=list(map(_range, ranges)),
        versions=[examined] if examined else [],
        database_specific=without_empty(name=advisory.component, type=advisory.component_type, vendor=advisory.vendor),
    )


def _range(each: VersionRange) -> dict[str, object]:
    """`last_affected` would call every later version safe, so only a fix ends a range."""
    return {
        "type": "ECOSYSTEM",
        "events": [{"introduced": each.first}, *([{"fixed": each.fixed}] if each.fixed else [])],
    }
