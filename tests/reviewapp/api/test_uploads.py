from datetime import timedelta
from pathlib import Path

import pytest
from django.utils import timezone

from findings.jobs.runner import run_job
from findings.models import Job, Run
from findings.projects.actions.projects import create_project
from findings.source import uploads
from tests.support.desk import claim, run_file
from tests.support.tokens import api_client, file, zipped
from verifier import limits

RUNS = "/api/v1/projects/shop/runs"


@pytest.fixture
def api(desk):
    return api_client(desk.project, can_read=False)


def report(**fields):
    return file("run.json", run_file(claim(), **fields))


def finish(api, response):
    assert response.status_code == 202, response.content
    run_job(response.json()["id"])
    return api.get(response["Location"]).json()


def kept(settings):
    return [path for path in Path(settings.MEDIA_ROOT).rglob("*") if path.is_file()]


def test_an_upload_is_queued_and_its_job_ends_with_the_imports_result(api, desk):
    response = api.post(RUNS, {"report": report(), "source": zipped(desk.folder)})
    assert (response.json()["state"], response.json()["result"]) == ("queued", None)
    job = finish(api, response)
    assert (job["state"], job["result"]["new"], job["result"]["exhibits"]) == ("done", 1, {"anchored": 2})
    assert job["pages"][0].endswith(f"/p/shop/runs/{job['result']['run']}/")


def test_scope_branch_and_full_reach_the_run(api):
    finish(api, api.post(RUNS, {"report": report(), "scope": "web", "branch": "refs/heads/fix", "full": "true"}))
    assert Run.objects.values_list("scope", "branch", "full").get() == ("web", "fix", True)


def test_several_reports_are_one_import(api):
    job = finish(api, api.post(RUNS, {"report": [report(), report(tool={"name": "other"})]}))
    assert (len(job["result"]["runs"]), job["result"]["new"]) == (2, 2)


def test_a_bad_report_is_refused_by_name_and_nothing_is_kept(api, desk, settings):
    job = finish(api, api.post(RUNS, {"report": file("scan.json", b'{"runs": ['), "source": zipped(desk.folder)}))
    assert (job["state"], job["finished"]) == ("refused", True)
    assert job["error"].startswith("scan.json")
    assert (Run.objects.count(), kept(settings)) == (0, [])


@pytest.mark.parametrize(
    "request_, cause",
    [
        ({"data": {"scope": "web"}}, "report"),
        ({"data": {"report": "text, not a file"}}, "report"),
        ({"data": "{}", "content_type": "application/json"}, "report"),
        ({"data": "x", "content_type": "multipart/form-data"}, "multipart"),
    ],
)
def test_a_request_without_a_report_says_so(api, request_, cause):
    response = api.post(RUNS, **request_)
    assert (response.status_code, cause in response.json()["detail"]) == (400, True)


def test_an_archive_writes_nothing_under_its_members_names(api, desk, tmp_path):
    outside = tmp_path / "outside.php"
    members = {"../" * 20 + str(outside): "<?php", str(outside): "<?php"}
    finish(api, api.post(RUNS, {"report": report(), "source": zipped(desk.folder, **members)}))
    assert (outside.exists(), Run.objects.get().source.file_count) == (False, 3)


@pytest.mark.parametrize("spare, status", [(0, 202), (-1, 413)])
def test_a_report_past_the_limit_gets_413_and_leaves_nothing(api, desk, monkeypatch, settings, spare, status):
    monkeypatch.setattr(limits, "REPORT_BYTES", report().size + spare)
    assert api.post(RUNS, {"report": report(), "source": zipped(desk.folder)}).status_code == status
    assert bool(kept(settings)) == (status == 202)


@pytest.mark.parametrize("spare, status", [(0, 202), (-1, 413)])
def test_an_archive_past_the_limit_gets_413(api, desk, monkeypatch, spare, status):
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", zipped(desk.folder).size + spare)
    assert api.post(RUNS, {"report": report(), "source": zipped(desk.folder)}).status_code == status


def test_a_stated_length_past_the_limits_is_refused_unread(api):
    response = api.post(RUNS, {"report": report()}, CONTENT_LENGTH=str(3000 * limits.MB))
    assert (response.status_code, "512 MB" in response.json()["detail"]) == (413, True)


def test_too_many_waiting_uploads_get_429_until_one_is_done(api, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_WAITING_UPLOADS", 2)
    first, second, third = (api.post(RUNS, {"report": report()}) for _ in range(3))
    assert (second.status_code, third.status_code, third["Retry-After"]) == (202, 429, "20")
    assert finish(api, first)["state"] == "done"
    assert api.post(RUNS, {"report": report()}).status_code == 202


def test_too_many_uploads_in_a_minute_get_429_in_that_project_only(api, cast, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_UPLOADS_PER_MINUTE", 1)
    finish(api, api.post(RUNS, {"report": report()}))
    assert api.post(RUNS, {"report": report()}).status_code == 429
    other = api_client(create_project("blog", by=cast.owner))
    assert other.post("/api/v1/projects/blog/runs", {"report": report()}).status_code == 202
    Job.objects.update(created_at=timezone.now() - timedelta(seconds=61))
    assert api.post(RUNS, {"report": report()}).status_code == 202


def test_a_job_of_another_project_is_not_found(api, cast):
    job = api.post(RUNS, {"report": report()}).json()["id"]
    other = api_client(create_project("blog", by=cast.owner))
    assert other.get(f"/api/v1/projects/blog/jobs/{job}").status_code == 404
