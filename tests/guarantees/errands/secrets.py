from django.core.files.base import ContentFile
from hypothesis import note

from findings.models import Event, Excerpt
from tests.guarantees.codebase import SECRETS, Scan
from tests.guarantees.world import PROJECT, REVIEWERS, World, errand, job_of
from tests.support.desk import claim, exhibit, run_file


class Secrets(World):
    @errand(0.4, "purge-text", "purge-excerpt", one_at_a_time="purge")
    def purge(self):
        if not (secret := self.one_of(each for each in SECRETS if each not in self.purged)):
            return
        excerpt = Excerpt.objects.filter(before__contains=secret).order_by("id").first()
        page, route = (excerpt.digest, "purge-excerpt") if excerpt and self.chance(0.7) else ("text", "purge-text")
        form = self.open("owner", f"{PROJECT}settings/purge/{page}/", route, text=secret, reason=None, step="look")
        yield
        forms = form.person.forms_in((yield from self.submit(form)), form.address)
        form = self.fill(forms, route, text=None, step="purge")
        self.purged.add(secret)
        self.masks_changed = True
        assert (yield from self.submit(form)), "the purge was refused"

    @errand(0.4, "import", "unmask", one_at_a_time="purge")
    def report_a_secret(self):
        """A scanner points it out. Half of the time, an owner then says that it is none."""
        if not (secret := self.one_of(each for each in SECRETS if each not in self.purged | self.unmasked)):
            return
        found = claim(exhibit(secret, 1, path="deploy.txt"), title="A key in the history")
        report = ContentFile(run_file(found, tool={"name": "gitleaks"}), "leaks.json")
        form = self.open(REVIEWERS, f"{PROJECT}import/", "import", report=report, source=None)
        yield
        job = job_of((yield from self.submit(form)))
        note(f"  a scanner reports {secret}")
        written = dict(Event.objects.filter(reason__contains=secret).values_list("pk", "reason"))
        self.purged.add(secret)
        self.masks_changed = True
        yield from self.work(job, Scan("gitleaks", has_source=False))
        if self.chance(0.5):
            form = self.open("owner", f"{PROJECT}settings/unmask/", "unmask", value=secret)
            yield
            self.purged.remove(secret)
            self.unmasked.add(secret)
            self.masks_changed = True
            assert (yield from self.submit(form)), "the unmasking was refused"
            now = dict(Event.objects.filter(pk__in=written).values_list("pk", "reason"))
            assert now == written, "what people wrote did not come back"
