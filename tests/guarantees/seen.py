"""The second guarantee, at the moment of publishing: a second person saw all of it, and the gate was clear."""

from findings.models import Event, Project, Unknown
from tests.guarantees.guarantee import Guarantee
from tests.guarantees.publications import article, words_in

CONCLUSIVE = {"reproduced", "control_held"}


class PublishedAsSeen(Guarantee):
    def __init__(self, world):
        super().__init__(world)
        self.published = 0

    def check(self):
        if "findings_publication" not in self.world.written:
            return
        for publication in self.world.project.publications.filter(number__gt=self.published):
            self.published, form = publication.number, self.world.accepted
            assert form and form.route.url_name == "approve", "it was published without its approval page"
            page = article(form.person.client.get(f"/p/shop/publications/{publication.number}/").text)
            unseen = words_in(page) - words_in(form.page_text) - words_in(str(form.values))
            assert not unseen, f"it was published with words that the approver did not see: {unseen}"
            if not Project.objects.get(pk=publication.project_id).works_alone:
                assert form.person.user.pk not in authors_of(publication.finding_id), "there was no second person"
            self.check_the_tests(self.world.group_of(publication.finding_id), form)

    def check_the_tests(self, findings, form):
        for test in Unknown.objects.filter(finding__in=findings, type="needs_runtime_test").exclude(state="superseded"):
            counting = test.results.filter(probes_digest__in=["", test.probes_digest])
            outcomes = set(counting.values_list("outcome", flat=True))
            if test.state == "open" or not outcomes & CONCLUSIVE:
                assert form.values.get("waive_test_open"), f"it was published while test {test.pk} had no result"
            rewritten = Event.objects.filter(finding__in=findings, action="evidence_changed", data__rewritten=True)
            held = counting.filter(outcome="control_held").values_list("at", flat=True)
            if any(not rewritten.filter(at__gt=at).exists() for at in held):  # Else it is of earlier code.
                assert form.values.get("waive_control_held"), f"it was published though test {test.pk} cleared it"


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
