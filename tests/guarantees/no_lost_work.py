"""The third guarantee: nobody's work is lost, or stored twice."""

from findings.models import Event, Unknown
from findings.models.advisories import Disclosure
from findings.models.mutes import Mute
from findings.models.runtime import RuntimeResult
from findings.models.unknowns import UnknownEvent
from tests.guarantees.machine import Guarantee

RECORDS = (Event, UnknownEvent, Unknown, RuntimeResult, Mute)


def edited_data(form):
    """What the form would overwrite or answer, as it is now."""
    number = form.address.rstrip("/").split("/")[-2]
    if form.action in ("disclosure", "embargo"):
        fields = ["embargo_until"] if form.action == "embargo" else ["sent_on", "fixed_in", "cve"]
        return [each for row in Disclosure.objects.filter(pk=number).values_list(*fields) for each in row if each]
    if "/unknowns/" in form.address and form.action in ("answer", "retype", "result"):
        return list(Unknown.objects.filter(pk=number).values_list("type", "assertion"))
    return None


class NoLostWork(Guarantee):
    def __init__(self, world):
        super().__init__(world)
        self.shown = {}

    def opened(self, form):
        self.shown[form] = edited_data(form)

    def sending(self, form):
        self.stale = edited_data(form) != self.shown[form]

    def sent(self, form, response):
        assert not self.stale or response.status_code == 409, f"a stale {form.address} got {response.status_code}"
        if response.status_code >= 400:
            lost = [word for word in form.words.values() if word not in response.text]
            assert lost == [], f"{form.address} was refused with {response.status_code}, and its text is gone"

    def resending(self, form):
        self.counts = [model.objects.count() for model in RECORDS]

    def resent(self, form, first, second):
        assert [model.objects.count() for model in RECORDS] == self.counts, f"{form.address} was stored twice"
        answers = [(each.status_code, each.get("Location"), each.content) for each in (first, second)]
        assert answers[0] == answers[1], f"{form.address} was answered differently the second time"
