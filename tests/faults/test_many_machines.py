"""Real Redis or Valkey, two web processes, three workers and a scheduler, each with a data folder of its own."""

import shutil

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.faults import scenarios
from tests.faults.site import TOKEN, Site
from tests.support.installation import eventually, kill
from tests.support.model_server import ModelServer

pytestmark = [pytest.mark.faults, pytest.mark.redis]


@pytest.fixture(scope="module")
def site():
    if not (redis := shutil.which("valkey-server") or shutil.which("redis-server")):
        pytest.fail("These tests need valkey-server or redis-server on PATH.")
    workers = [["--queue=imports"], ["--queue=imports", "--queue=upkeep"], ["--queue=models", "--queue=upkeep"]]
    with ModelServer() as model, Site() as site:
        site.model = model
        site.variables |= {
            "PROOFDESK_MODEL": "m",
            "PROOFDESK_MODEL_BASE_URL": model.url,
            "PROOFDESK_MODEL_CONCURRENCY": "1",
        }
        yield site.open(redis=redis, webs=2, workers=workers)


def test_what_one_machine_takes_in_another_imports_and_a_third_shows(site):
    uploads = [site.upload(web=number) for number in range(6)]
    for job, scope in uploads:
        scenarios.is_whole_and_once(site, job, scope)
    page = site.request("GET", f"/findings/{site.findings(uploads[0][1])[0]}/file/?path=app/run.php", web=1)
    assert "step_21" in page.text
    assert '"job ' not in site.workers[2].log.read_text()
    assert [path for path in site.folder.glob("machine-*/**/*") if path.is_file()] == []

    for web in (0, 1):
        text = site.request("GET", "/metrics", web, headers={"Authorization": f"Bearer {TOKEN}"}).text
        (jobs,) = (family for family in text_string_to_metric_families(text) if family.name == "proofdesk_jobs")
        assert [(each.labels, each.value) for each in jobs.samples if each.value] == [
            ({"queue": "imports", "state": "done"}, 6)
        ]
    lines = site.log_lines()
    assert any(line.get("route") == "/p/<slug:slug>/import/" for line in lines)
    assert "step_" not in str(lines)


def test_a_machine_with_file_storage_of_its_own_is_refused(site, tmp_path):
    scenarios.imported(site)
    assert "lacks the identity key" in site.run("worker", status=2, PROOFDESK_FILES=tmp_path)


@pytest.mark.parametrize(
    "scenario",
    [
        scenarios.deliver_an_import_many_times,
        scenarios.kill_the_workers_in_an_import,
        scenarios.empty_the_broker,
        scenarios.kill_the_workers_in_a_review,
        scenarios.kill_the_database_in_a_review,
        scenarios.kill_the_web_processes_in_a_decision,
        scenarios.kill_the_database_in_an_import_and_a_decision,
        scenarios.kill_everything_while_people_decide,
    ],
    ids=lambda scenario: scenario.__name__,
)
def test_nothing_is_lost_stuck_or_done_twice(site, scenario):
    scenario(site)
    scenarios.nothing_is_left_over(site)
    assert not any(secret in str(site.log_lines()) for secret in ("step_", "It is a constant", TOKEN))


def test_an_upload_while_the_broker_is_away_is_imported_once_it_is_back(site):
    kill(site.broker)
    job, scope = site.upload()
    site.start_broker()
    scenarios.is_whole_and_once(site, job, scope)


def test_a_job_that_kills_three_workers_is_parked_and_goes_through_when_it_is_retried(site):
    with site.barrier(scenarios.LAST_TABLE_OF_AN_IMPORT) as reached:
        job, scope = site.upload()
        for attempt in (1, 2, 3):
            eventually(lambda attempt=attempt: site.job(job)[1] == attempt, "it is tried")
            reached()
            site.kill_workers()
            site.start_workers()
    assert site.finish(job) == "parked"
    assert "Its worker stopped each time" in site.request("GET", f"/p/shop/jobs/{job}/").text
    assert site.request("POST", f"/p/shop/jobs/{job}/retry/").status_code == 302
    scenarios.is_whole_and_once(site, job, scope)


def test_a_backup_goes_from_an_external_database_to_an_embedded_one_and_back(site):
    site.reject(scenarios.imported(site)[0])
    export, embedded = ("export", "--project=shop"), {"DATABASE_URL": "", "PROOFDESK_FILES": ""}
    embedded |= {"PROOFDESK_HOME": site.folder / "laptop", "CELERY_BROKER_URL": ""}
    before = site.run(*export)
    site.run("backup", "there.zip")
    site.run("restore", "there.zip", **embedded)
    assert site.run(*export, **embedded) == before
    site.run("backup", "back.zip", **embedded)
    assert "Stop Proofdesk's processes" in site.run("restore", "back.zip", "--replace", status=2)
    site.kill_workers()
    site.kill_webs()
    site.run("restore", "back.zip", "--replace")
    site.sign_in()  # A restore signs everyone out.
    site.start_workers()
    site.start_webs()
    assert site.run(*export) == before
    scenarios.imported(site)
    scenarios.nothing_is_left_over(site)
