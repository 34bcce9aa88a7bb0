"""The second guarantee: what is published is what the approver saw."""

import re

from django.test import Client

from findings.models import Event
from tests.guarantees.codebase import SECRET
from tests.guarantees.machine import Guarantee

TRACEABLE = re.compile(r"word\d+[a-z]+|CVE-\d+-\d+")
DOWNLOADS = ("", "html", "markdown", "json", "osv")


class PublishedAsSeen(Guarantee):
    def sending(self, form):
        self.publications = self.world.project.publications.count()

    def sent(self, form, response):
        if publication := self.world.project.publications.filter(number__gt=self.publications).first():
            page = form.person.client.get(f"/p/shop/publications/{publication.number}/").text
            unseen = set(TRACEABLE.findall(page)) - set(TRACEABLE.findall(form.page_text)) - set(form.words.values())
            assert unseen == set(), "it was published with words that the approver did not see"
            if "embargo lasts until" in form.page_text:
                assert self.public(publication.number) == "", "it was read as embargoed, and is public"
            assert form.person.user.pk not in authors_of(publication.finding_id), "there was no second person"

    def public(self, number):
        responses = [Client().get(f"/advisories/shop/{number}/{name}") for name in DOWNLOADS]
        return "".join(each.getvalue().decode() for each in responses if each.status_code == 200)

    def check(self):
        if self.world.purged:
            shown = [Client().get(f"/advisories/shop/{page}").text for page in ("", "feed.xml")]
            shown += map(self.public, self.world.project.publications.values_list("number", flat=True))
            assert SECRET not in "".join(shown), "a purged secret is public"


def authors_of(finding_id):
    """The promoter, the last editor, and each who changed the score since the promotion, by replaying the events."""
    events = list(Event.objects.filter(finding=finding_id).exclude(by=None).order_by("id"))
    undone = {event.data["undoes"] for event in events if event.action == "undo"}
    scorers, editors = set(), []
    for event in events:
        if event.pk in undone or event.action == "undo":
            continue
        if event.action == "promote":
            scorers = {event.by_id}
        elif event.action == "edit_advisory":
            editors = [event.by_id]
        elif any(event.before.get(name) != event.after.get(name) for name in ("vector", "decided_severity")):
            scorers.add(event.by_id)
    return scorers.union(editors)
