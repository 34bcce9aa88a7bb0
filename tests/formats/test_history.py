"""A project that release 0.1.0 wrote, with every kind of event and job. That release also gave the expected answers."""

import gzip
import json
import re
from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.test import Client
from django.utils.html import escape

from findings.jobs.runner import run_job
from findings.models import Event, Job, Project, Publication, Unknown
from findings.upkeep.actions.pause_project import resume_project
from findings.upkeep.audit import audit_project, audit_triggers
from reviewapp.backups.restore import restore
from tests.formats import history
from verifier.published_advisory import digest_of_content

pytestmark = pytest.mark.slow

FOLDER = Path(__file__).parent / "0.1.0"
JOB_KINDS = ["attach_source", "count_scorecard", "decide_many", "import_upload", "propose", "review", "verify"]


@pytest.fixture
def expected(transactional_db):
    with history.at_the_time():
        restore(FOLDER / "history.zip", replace=True, tell=lambda line: None)
        resume_project(Project.objects.get())
        yield json.loads(gzip.decompress((FOLDER / "history.json.gz").read_bytes()))


def differences(expected, found):
    """A later release may add values."""
    pairs = {path: (value, found.get(path, "(absent)")) for path, value in expected.items()}
    return {path: {"0.1.0": old, "today": new} for path, (old, new) in pairs.items() if old != new}


def mended(answers):
    """Where 0.1.0's exports disagreed with its pages. Its JSON listed finding 14, which is merged, as row 13."""
    kept = {}
    for path, value in answers.items():
        if not (found := re.fullmatch(r"(/export\?format=json/body/findings/)(\d+)(.*)", path)):
            kept[path] = value
        elif (row := int(found[2])) != 13:
            kept[f"{found[1]}{row - (row > 13)}{found[3]}"] = value
    csv, rows = "/export?format=csv/body", ("/findings/body/items/{}", "/export?format=json/body/findings/{}")
    first, second = ([*(each.format(row) for each in rows), f"/findings/{row + 1}/body"] for row in (0, 1))
    # It gave the latest claim of a published finding. These were empty or one word, and are sentences.
    for path in (
        *(f"{row}/claim" for row in first),
        *(f"{csv}/{row}/notices" for row in (3, 4, 26)),
        "/export?format=sarif/body/runs/0/results/4/suppressions/0/justification",
    ):
        del kept[path]
    hashes = [f"{csv}/2/file_sha256", *(f"{row}/exhibits/{place}/sha256" for row in second for place in (0, 1))]
    kept |= dict.fromkeys(hashes, answers["/publications/2/body/exhibits/0/sha256"])
    for row, number in {26: 1, 2: 2, 3: 3, 4: 4}.items():
        kept[f"{csv}/{row}/publication"] = f"SHOP-{number}"
        kept[f"{csv}/{row}/digest"] = answers[f"/publications/{number}/body/publication/digest"]
    # A probe of finding 9 is under dispute.
    kept[f"{csv}/8/confirmed"] = "no"
    kept["/export?format=osv/body/8/database_specific/confirmed"] = False
    kept["/export?format=sarif/body/runs/0/results/8/properties/proofdesk/confirmed"] = False
    return kept


def without_user_names(answers):
    """Readers get roles in their place, under the digest of that text. The stored digests stay."""
    renewed = {}
    for publication in Publication.objects.all():
        assert publication.digest == answers[f"/publications/{publication.number}/body/publication/digest"]
        text = re.sub(r'"(promoted_by|approved_by|tester)": "\w+"', _with_role, json.dumps(publication.content))
        renewed[publication.digest] = digest_of_content(json.loads(text))
    named = re.compile(r"/publication/.*/(promoted_by|approved_by|tester|by)$")
    return {path: renewed.get(value, value) for path, value in answers.items() if not named.search(path)}


def _with_role(found):
    role = {"promoted_by": "a reviewer", "approved_by": "an approver", "tester": "a tester"}[found[1]]
    return f'"{found[1]}": "{role}"'


def audit():
    return [*audit_triggers(), *audit_project(Project.objects.get())]


def test_every_kind_of_event_is_shown_exported_audited_and_undone_as_in_0_1_0(expected):
    assert audit() == []
    pages = history.pages()
    assert differences(expected["pages"], {path: status for path, (status, _) in pages.items()}) == {}
    shown = [(f"/findings/{event.finding_id}/", event.summary) for event in Event.objects.all()]
    shown += [
        (f"/p/shop/unknowns/{pk}/", summary) for pk, summary in Unknown.objects.values_list("pk", "events__summary")
    ]
    assert [(path, summary) for path, summary in shown if summary and escape(summary) not in pages[path][1]] == []
    assert [Client().get(f"/advisories/shop/{number}/").status_code for number in (1, 2, 3, 4)] == [200, 404, 200, 200]
    assert [words in pages["/p/shop/publications/1/"][1] for words in ("2 Jan 2026", "Amendment")] == [True, False]
    assert differences(without_user_names(mended(expected["api"])), history.api_answers()) == {}
    assert differences(expected["undone"], history.undo_last_decisions()) == {}
    assert audit() == []


def test_a_job_of_each_kind_that_0_1_0_queued_ends_as_it_would_have_there(expected):
    queued = list(Job.objects.filter(state="queued").order_by("kind").values("id", "kind", "arguments"))
    assert [job["kind"] for job in queued] == JOB_KINDS
    reports = queued[JOB_KINDS.index("import_upload")]["arguments"]["reports"]
    assert [default_storage.exists(name) for name in reports] == [True, True]

    assert differences(expected["jobs"], history.run_waiting_jobs(run_job)) == {}

    client = history.signed_in("owner")
    for job in queued:
        assert Job.objects.get(pk=job["id"]).state == "done"
        assert client.get(f"/p/shop/jobs/{job['id']}/", follow=True).status_code == 200
    assert [default_storage.exists(name) for name in reports] == [False, False]
    assert audit() == []
