from django.core.files.base import ContentFile

from tests.guarantees.codebase import SECRETS, zipped
from tests.guarantees.world import PROJECT, REVIEWERS, World, errand, job_of


class Source(World):
    @errand(0.4, "add-source", one_at_a_time="scan")
    def add_the_source_alone(self):
        archive = ContentFile(zipped(self.code.scan().files), "shop.zip")
        form = self.open(REVIEWERS, f"{PROJECT}source/add/", "add-source", source=archive, branch=None)
        yield
        if form and (job := job_of((yield from self.submit(form)))):
            yield from self.work(job, may_refuse=True)

    @errand(0.6)
    def search_the_source(self):
        """The first search builds the index, which a later purge or secret must not outlive."""
        for _ in range(2):
            page = self.people["owner"].client.get(f"{PROJECT}source/?q=connect(")
            assert page.status_code == 200
            assert SECRETS[0] not in self.purged or SECRETS[0] not in page.text, "a search shows masked text"
            yield
