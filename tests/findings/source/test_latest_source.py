from datetime import UTC, datetime

from django.core.files.base import ContentFile

from findings.access import access_project
from findings.coverage.run_history import main_runs
from findings.importing.actions.set_run_aside import set_run_aside
from findings.importing.actions.upload import upload
from findings.importing.add_source import add_source
from findings.importing.options import ImportOptions
from findings.importing.setting_aside.plan import plan_setting_aside
from findings.jobs.runner import run_job
from findings.source.latest import latest_source_run
from tests.guarantees.codebase import zipped
from tests.support.desk import claim
from verifier.sources import open_source
from verifier.sources.checkout import Checkout


def added(desk, **options):
    return add_source(desk.project, open_source(desk.folder), ImportOptions(**options))


def test_source_alone_is_the_latest_and_no_scan(desk, signed_in):
    assert latest_source_run(desk.project) is None
    [run] = added(desk).runs
    assert (latest_source_run(desk.project), run.source.file_count) == (run, 3)
    assert not main_runs(desk.project.pk).exists()
    client = signed_in("owner")
    assert "made no claim" not in client.get("/p/shop/").text
    assert "completed" not in client.get("/p/shop/runs/").text
    assert "Nothing was scanned" in client.get(f"/p/shop/runs/{run.pk}/").text


def test_the_same_source_again_is_a_repeat_until_a_scan_brings_another(desk):
    [first] = added(desk).runs
    assert added(desk).repeated == {first.pk}
    desk.write({"new.php": "<?php"})
    [scan] = desk.scan(claim()).runs
    assert latest_source_run(desk.project) == scan
    desk.write({"new.php": None})
    [again] = added(desk).runs
    assert again != first and latest_source_run(desk.project) == again
    assert desk.project.findings.get().presence == "present"


def test_a_branch_an_older_commit_and_a_run_set_aside_are_not_the_latest(desk):
    def at(day):
        return Checkout(commit=f"{day}" * 40, committed_at=datetime(2020, 1, day, tzinfo=UTC), branch="main")

    [first] = added(desk, checkout=at(5)).runs
    desk.write({"new.php": "<?php"})
    desk.scan(claim(), options=ImportOptions(checkout=at(4)))
    added(desk, branch="feature")
    assert latest_source_run(desk.project) == first
    [mistake] = added(desk, checkout=at(6)).runs
    assert latest_source_run(desk.project) == mistake
    owner = access_project(desk.cast.owner, "shop")
    set_run_aside(owner, mistake, reason="Wrong folder.", seen=plan_setting_aside(mistake).digest)
    assert latest_source_run(desk.project) == first


def test_an_upload_with_no_report_pins_its_source(desk):
    archive = ContentFile(zipped({"shop-1.2/a.py": "x = 1"}), "shop-1.2.zip")
    run_job(upload(desk.project, by=desk.cast.reviewer, report=[], source=archive).pk)
    source = latest_source_run(desk.project).source
    assert (source.name, source.inside, source.uploaded) == ("shop-1.2.zip", "shop-1.2/", True)
