"""What an installation answers about the project in `0.1.0/history.zip`.

Release 0.1.0 ran this same file to record the expected answers, so it uses only routes, commands and models.
"""

import csv
import io
import json
from contextlib import contextmanager
from datetime import UTC, datetime

import time_machine
from django.contrib.auth.models import User
from django.test import Client, override_settings

from findings.models import Event, Finding, Job, Publication, Run, Unknown
from tests.support import model_server

TODAY = datetime(2026, 9, 1, 12, tzinfo=UTC)
TOKEN = "pdk_test"
API = "/api/v1/projects/shop"
SINK = "system( $cmd );"


def at_the_time():
    return time_machine.travel(TODAY, tick=False)


def signed_in(name):
    client = Client()
    assert client.post("/accounts/login/", {"username": name, "password": "test password"}).status_code == 302
    return client


def _scripted_model(asked):
    if asked.model == "ratifier":
        return {"verdict": "ratify", "reasons": [], "rationale": "It holds."}
    if asked.model == "proposer":
        cited = [{"passage": "E1", "quote": SINK}]
        return {"citations": cited, "rationale": "A shell.", "severity": "low", "deadline": "2026-09-02", "fix": "No."}
    if asked.kind == "verify":
        return model_server.verdicts(asked)
    if asked.root == "app/run.php":
        return model_server.findings(model_server.claim(model_server.exhibit(asked.root, SINK)))
    return model_server.CLEAN


@contextmanager
def scripted_models():
    with model_server.ModelServer(_scripted_model) as server:
        models = {name: {"model": name} for name in ("verifier", "proposer", "ratifier")}
        models[""] = {"model": "reviewer", "base_url": server.url, "concurrency": "1"}
        with override_settings(PROOFDESK_MODELS=models):
            yield


def values_in(value, path=""):
    """Each number, flag and single word by its path. Sentences are left out, since a release may reword them."""
    if isinstance(value, dict | list):
        members = value.items() if isinstance(value, dict) else enumerate(value)
        return {place: leaf for key, each in members for place, leaf in values_in(each, f"{path}/{key}").items()}
    return {} if isinstance(value, str) and (" " in value or value == "0.1.0") else {path: value}


def pages():
    """The status and text of each page that shows stored events or jobs."""
    paths = ["", "approvals/", "duplicates/", "publications/", "remediation/", "runs/", "scorecard/", "tests/"]
    paths += ["unknowns/", "remediation/proposals/", "export/?format=html", "export/?format=markdown"]
    paths += [f"runs/{pk}/" for pk in Run.objects.values_list("pk", flat=True)]
    paths += [f"publications/{number}/" for number in Publication.objects.values_list("number", flat=True)]
    paths += [f"unknowns/{pk}/" for pk in Unknown.objects.values_list("pk", flat=True)]
    paths += [f"jobs/{pk}/" for pk in Job.objects.values_list("pk", flat=True)]
    paths = [f"/p/shop/{page}" for page in paths] + ["/", "/advisories/shop/", "/advisories/shop/feed.xml"]
    for pk in Finding.objects.values_list("pk", flat=True):
        paths += [f"/findings/{pk}/{page}" for page in ("", "approve/", "disclosure/", "remediation/")]
    paths += [f"/p/shop/bulk/{job.pk}/" for job in Job.objects.filter(kind="decide_many")]
    client = signed_in("reviewer")
    return {page: _read(client.get(page, follow=True)) for page in paths}


def api_answers():
    client = Client(headers={"Authorization": f"Bearer {TOKEN}"})
    routes = ["findings", "publications", "runs", "scorecard", "unknowns"]
    routes += [f"export?format={name}" for name in ("json", "sarif", "csv", "osv", "cve", "openvex")]
    routes += ["export?format=json&published=true", "export?format=json&public=true"]
    routes += [f"publications/{number}" for number in Publication.objects.values_list("number", flat=True)]
    for name, model in (("findings", Finding), ("unknowns", Unknown), ("jobs", Job)):
        routes += [f"{name}/{pk}" for pk in model.objects.values_list("pk", flat=True)]
    answers = {}
    for route in routes:
        asked = "" if "public=" in route else f"{'&' if '?' in route else '?'}embargoed=true"  # 0.1.0 ignores it.
        status, text = _read(client.get(f"{API}/{route}{asked}"))
        body = list(csv.DictReader(io.StringIO(text))) if route.endswith("csv") else json.loads(text)
        answers[route] = {"status": status, "body": body}
    del answers["export?format=openvex"]["body"]["@id"]  # It is random.
    return values_in(answers)


def _read(response):
    return response.status_code, response.getvalue().decode()


def run_waiting_jobs(run_job):
    with scripted_models():
        for pk in Job.objects.filter(state="queued").order_by("pk").values_list("pk", flat=True):
            run_job(pk)
    jobs = {f"{job['kind']}-{job['id']}": job for job in Job.objects.values("id", "kind", "state", "error", "result")}
    return values_in({"jobs": jobs, "findings": _findings()})


def undo_last_decisions():
    """Each by its author. An undo writes back what the stored event holds as `before`."""
    clients, statuses = {person: signed_in(person.username) for person in User.objects.all()}, {}
    for event in Event.objects.exclude(version=None).order_by("finding", "-version").distinct("finding"):
        if event.by:
            response = clients[event.by].post(f"/findings/{event.finding_id}/undo/", {"version": event.version})
            statuses[f"{event.action}-{event.finding_id}"] = response.status_code
    unknowns = dict(Unknown.objects.values_list("pk", "state"))
    return values_in({"statuses": statuses, "findings": _findings(), "unknowns": unknowns})


def _findings():
    fields = ("state", "version", "presence", "flag", "decided_severity", "vector", "failed_gate", "verdict")
    rows = Finding.objects.values("id", *fields, "merged_into", "assignee", "struck", "added")
    return {row["id"]: row for row in rows}
