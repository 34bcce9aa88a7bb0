"""Short ways to make findings for the queue, and to read what it lists."""

import re

from django.utils import timezone

from findings.access import access_project
from findings.queue.actions.mutes import mute
from findings.queue.filters import QueueFilter
from findings.queue.listing import QueueListing
from tests.support.desk import claim
from tests.support.markup import unwrapped


def note(title, path="", line=1, **fields):
    """A claim that needs no source."""
    exhibits = [{"role": "sink", "path": path, "start_line": line}] if path else []
    return claim(id=title, title=title, **fields) | {"exhibits": exhibits}


def file(desk, *claims, tool="tiny", **fields):
    """Imports them without source, and returns all the project's findings by title."""
    desk.scan(*claims, source=False, tool={"name": tool}, **fields)
    return {finding.title: finding for finding in desk.project.findings.order_by("id")}


def hosts(number, cve="CVE-2099-0001", **fields):
    return [note(f"{cve} on h{n}", cve=cve, rule=cve, component={"name": f"h{n}"}, **fields) for n in range(number)]


def titles(desk, **wanted):
    return [row.title for row in QueueListing([desk.project.pk], QueueFilter(**wanted)).page().rows]


def muting(desk, by="reviewer", **fields):
    given = {"reason": "Noise.", "expires_at": timezone.now() + timezone.timedelta(days=1)} | fields
    return mute(access_project(getattr(desk.cast, by), desk.project.slug), **given)


def listed(response):
    """The titles of a queue page's rows."""
    assert response.status_code == 200
    return re.findall(r'<li id="row-.*?<b>(.*?)</b>', unwrapped(response))


def ticks(response):
    return re.findall(r'type="checkbox" name="finding" value="(.*?)"', unwrapped(response))
