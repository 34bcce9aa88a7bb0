"""The second guarantee: what is published is what the approver saw."""

import re

from django.test import Client
from django.utils import timezone

from findings.models.advisories import Disclosure
from tests.guarantees.codebase import SECRET
from tests.guarantees.machine import Guarantee

TRACEABLE = re.compile(r"word\d+[a-z]+|CVE-\d+-\d+")
DOWNLOADS = ("", "markdown", "json", "osv")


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

    def public(self, number):
        responses = [Client().get(f"/advisories/shop/{number}/{name}") for name in DOWNLOADS]
        return "".join(each.getvalue().decode() for each in responses if each.status_code == 200)

    def check(self):
        for publication in self.world.project.publications.all():
            shown = self.public(publication.number)
            assert not (self.world.purged and SECRET in shown), "a purged secret is public"
            merged = Disclosure.objects.filter(finding__merged_into=publication.finding_id)
            if merged.filter(embargo_until__gt=timezone.localdate()).exists():
                assert shown == "", "a finding that was merged into it is under embargo"
