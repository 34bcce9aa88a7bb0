"""The archive for a vendor. The same contents give the same bytes, so only its digest is stored."""

import hashlib
import re
import shutil
import zipfile
from collections.abc import Collection, Iterator, Sequence
from io import BytesIO
from tempfile import TemporaryFile
from typing import IO, NamedTuple

import msgspec
from django.core.files.storage import default_storage
from django.db.models import F

from findings.errors import ChangedMeanwhile, Refused
from findings.ledger.event_data import VendorData
from findings.masking.purged_text import PurgedText
from findings.models import Unknown
from findings.models.runtime import ProbeSet
from findings.publishing.exports import as_json, as_markdown, sentences
from findings.publishing.exports.selection import ExportSelection
from findings.unknowns.artifacts import Artifact, stored_name
from findings.unknowns.runtime_results import load_results, results_of
from findings.vendors.report import VendorReport
from verifier.probes.probe_file import write_probe_file
from verifier.published_advisory import digest_of_content

_NOT_IN_A_FILE_NAME = re.compile(r'[\\/:*?"<>|]')


class Package(NamedTuple):
    file: IO[bytes]  # The caller closes it.
    digest: str


def archive_name(report: VendorReport) -> str:
    return f"{report.entry.name}.zip"


def offered_artifacts(report: VendorReport) -> dict[str, tuple[Unknown, Artifact]]:
    """By SHA-256, each with its test."""
    load_results(report.unknowns)
    return {
        artifact.sha256: (test, artifact)
        for test in report.unknowns
        for result in results_of(test)
        for artifact in msgspec.convert(result.artifacts, list[Artifact])
    }


def published_probes(report: VendorReport) -> list[ProbeSet]:
    """Those that gave a result of the publication, so that its approver read them, unless they were set aside since."""
    assert report.entry.publication
    approved_at = report.entry.publication.at
    load_results(report.unknowns)
    tests = [
        test
        for test in report.unknowns
        if not test.fix_version
        and any(each.at <= approved_at and each.probes_digest == test.probes_digest for each in results_of(test))
    ]
    return list(ProbeSet.objects.filter(unknown__in=tests, digest=F("unknown__probes_digest")).order_by("id"))


def contents_digest(report: VendorReport, probes: Sequence[ProbeSet]) -> str:
    """Tells, without building it, whether an archive would now say something else."""
    entry = report.entry
    said = (entry.advisory, entry.disclosure, sentences.notices(entry), sentences.amendments(entry))
    return digest_of_content([*said, [each.exhibit for each in entry.exhibits], [each.digest for each in probes]])


def build_package(report: VendorReport, artifacts: Collection[str]) -> Package:
    file = TemporaryFile()  # noqa: SIM115
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in _members(report, artifacts):
            member = zipfile.ZipInfo(f"{report.entry.name}/{name}")  # Dated 1980, and not compressed.
            member.external_attr = 0o100644 << 16
            with content, archive.open(member, "w") as written:
                shutil.copyfileobj(content, written)
    file.seek(0)
    digest = hashlib.file_digest(file, "sha256").hexdigest()
    file.seek(0)
    return Package(file, digest)


def prepared_package(report: VendorReport, digest: str) -> Package:
    prepared = [data for data in map(VendorData.of, report.packages) if data.digest == digest]
    if not prepared:
        raise Refused("No such archive was prepared of this publication.")
    if (package := build_package(report, prepared[-1].artifacts)).digest != digest:
        package.file.close()
        raise ChangedMeanwhile("The advisory or its probes have changed since this was prepared. Prepare it again.")
    return package


def _members(report: VendorReport, artifacts: Collection[str]) -> Iterator[tuple[str, IO[bytes]]]:
    selection = ExportSelection(report.project, public=True, numbers=(report.number,), for_vendor=True)
    yield "advisory.md", BytesIO("".join(as_markdown.write(selection)).encode())
    yield "advisory.json", BytesIO("".join(as_json.write(selection)).encode())
    purged = PurgedText(report.project.pk)
    for number, frozen in enumerate(published_probes(report), 1):
        yield f"probes-{number}.json", BytesIO(write_probe_file(purged.as_shown(frozen.probes)))
    offered = offered_artifacts(report)
    for number, sha256 in enumerate(artifacts, 1):
        if sha256 not in offered:
            raise Refused("A ticked artifact does not belong to this finding's tests.")
        name, stored = offered[sha256][1].name, stored_name(report.project.pk, sha256)
        if not default_storage.exists(stored):
            raise Refused(f"The artifact {name} is no longer kept. Prepare the archive without it.")
        yield f"artifacts/{number}/{_NOT_IN_A_FILE_NAME.sub('_', name).lstrip('.')}", default_storage.open(stored)
