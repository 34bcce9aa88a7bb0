from datetime import timedelta
from functools import partial

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from django.utils.html import escape

from findings.access import access_project
from findings.jobs.runner import run_job
from findings.models import Event
from findings.projects.actions.projects import create_project
from findings.projects.actions.tokens import add_token
from findings.triage.actions.reject import reject
from findings.upkeep.actions.purge_text import purge_text
from reviewapp.pages.upkeep.middleware import NOTICE
from tests.formats.contents import rows
from tests.support.desk import claim, run_file
from tests.support.forms import seen
from tests.support.runtime import open_test, record
from tests.support.tokens import bearing, make_token
from verifier.vocabulary import FailedGate

pytestmark = pytest.mark.slow

LEAK = "otter-lamp-41"
TYPED, MASKED = f"Is {LEAK} real?", "Is [REDACTED] real?"
RESULT = {"outcome": "reproduced", "evidence_class": "independent"}
FORMS = {
    "/findings/{finding}/comment/": {"reason": TYPED},
    "/findings/{finding}/edit-advisory/": {"version": 1, "title": "T", "steps": TYPED, "proof": TYPED, "credit": TYPED},
    "/findings/{published}/correct/": {"version": 3, "reason": TYPED},
    "/p/shop/unknowns/new/": {"kind": "needs_context", "assertion": TYPED},
    "/p/shop/unknowns/{test}/result/": RESULT | {"environment": TYPED, "not_checked": TYPED, "notes": TYPED},
    "/p/shop/mutes/": {"rule": "R1", "expires_at": timezone.localdate() + timedelta(days=9), "reason": TYPED},
    "/queue/bulk/": {"action": "reject", "gate": "scope", "finding": "{finding}:1", "reason": TYPED},
}


@pytest.fixture(autouse=True)
def purged(desk):
    purge_text(access_project(desk.cast.owner, "shop"), text=LEAK, reason="It leaked.")


@pytest.mark.parametrize("address", FORMS)
def test_purged_text_that_is_typed_into_any_form_is_masked_with_a_notice(desk, signed_in, address):
    finding, test = open_test(desk)
    published = desk.publish(desk.many(1)[0], waivers={"not_alone": "It is a constant."})
    ids = {"finding": finding.pk, "test": test.pk, "published": published.finding_id}
    fields = {name: str(value).format(**ids) for name, value in FORMS[address].items()}
    page = signed_in("owner").post(address.format(**ids), fields | seen(test), follow=True)
    assert (page.status_code, escape(NOTICE) in page.text) == (200, True)
    assert (LEAK in str(rows()), MASKED in str(rows())) == (False, True)


def test_the_queue_shows_the_notice_without_a_page_load(desk, signed_in):
    address, client = f"/findings/{desk.finding().pk}/comment/", signed_in("tester")
    answers = [client.post(address, {"reason": text}, headers={"HX-Request": "true"}) for text in (TYPED, "Is it?")]
    assert [escape(NOTICE) in each.text for each in answers] == [True, False]


def test_an_outsider_learns_nothing_of_a_purge_and_another_project_is_left_alone(desk, signed_in):
    refused = signed_in("outsider").post(f"/findings/{desk.finding().pk}/comment/", {"reason": TYPED})
    assert (refused.status_code, escape(NOTICE) in refused.text) == (404, False)
    desk.project = create_project("other", by=desk.cast.owner)
    signed_in("owner").post(f"/findings/{desk.finding().pk}/comment/", {"reason": TYPED})
    assert Event.objects.get(action="comment").reason == TYPED


@pytest.mark.browser
def test_the_notice_appears_beside_the_decision(browse, desk):
    finding = desk.finding()
    page = browse("reviewer", "/p/shop/")
    page.locator("#pane").get_by_text(finding.title).wait_for()
    page.keyboard.type(f"c{TYPED}\n")
    page.locator("#toasts").get_by_text(NOTICE).wait_for()
    assert "you commented" in page.locator("#toasts").inner_text()


def test_purged_text_is_masked_when_it_comes_by_the_api(desk):
    client, api = bearing(make_token(desk.project)), "/api/v1/projects/shop"
    as_json = partial(client.post, content_type="application/json")
    report = SimpleUploadedFile(f"{LEAK}.json", run_file(claim(title=TYPED)))
    answers = [
        as_json(f"{api}/experiments", {"title": TYPED, "hypothesis": TYPED}),
        as_json(f"{api}/experiments/1/proposal", {"outcome": "keep", "reason": TYPED}),
        client.post(f"{api}/runs", {"report": report}),
    ]
    run_job(desk.project.jobs.get().pk)
    assert [each.status_code for each in answers] == [201, 201, 202]
    assert (LEAK in str(rows()), desk.project.findings.get().title) == (False, MASKED)


def test_purged_text_is_masked_when_an_action_is_called_with_no_page_before_it(desk):
    finding, test = open_test(desk)
    desk.act(reject, finding, gate=FailedGate.PROOF, reason=TYPED)
    record(desk, test, "reproduced", environment=TYPED, not_checked=TYPED, notes=TYPED)
    add_token(desk.project, TYPED, by=None, can_read=True, can_import=False)
    assert (LEAK in str(rows()), finding.events.get(action="reject").reason) == (False, MASKED)
