from collections.abc import Sequence

from django.contrib.auth.models import User

from findings.ledger.event_data import VendorData
from findings.models import Event
from findings.vendors.package import build_package, contents_digest, published_probes
from findings.vendors.report import locked_report
from findings.vocabulary import VendorStep
from verifier.text import count


def prepare_for_vendor(finding_id: int, *, by: User, artifacts: Sequence[str] = ()) -> Event:
    """`artifacts` are the SHA-256 digests of those that the person ticked."""
    with locked_report(finding_id, by) as report:
        ticked = tuple(dict.fromkeys(artifacts))
        package = build_package(report, ticked)
        package.file.close()
        contents = contents_digest(report, published_probes(report))
        data = VendorData(VendorStep.PREPARED, report.number, package.digest, ticked, contents)
        return report.record(f"prepared an archive for the vendor, with {count(len(ticked), 'artifact')}", data)
