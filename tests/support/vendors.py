"""Short ways to take a publication through its steps with the vendor."""

from django.utils import timezone

from findings.ledger.event_data import VendorData
from findings.vendors.actions.correspond import record_sending
from findings.vendors.actions.prepare import prepare_for_vendor
from findings.vendors.actions.retest import start_retest
from tests.support.desk import php


def prepare(desk, finding, *artifacts):
    """Returns the archive's digest."""
    return VendorData.of(prepare_for_vendor(finding.pk, by=desk.cast.reviewer, artifacts=artifacts)).digest


def send(desk, finding, by="colleague", **fields):
    given = {"digest": prepare(desk, finding), "to": "psirt@vendor.test", "on": timezone.localdate()} | fields
    return record_sending(finding.pk, by=getattr(desk.cast, by), **given)


def scan_the_fix(desk):
    desk.write({"app/run.php": php({})})
    desk.scan()


def retest(desk, finding, version="5.3.2"):
    start_retest(finding.pk, by=desk.cast.reviewer, fix_version=version, assignee="tester")
    return finding.unknowns.latest("id")
