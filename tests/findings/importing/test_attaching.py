import shutil

import pytest

from findings.errors import Refused
from findings.importing.options import ImportOptions
from findings.importing.source_attachment import attach_source
from findings.jobs.runner import run_job
from findings.models.findings import Absence
from tests.support.desk import ENTRY, SINK, claim, exhibit, php, verdict
from verifier.sources import open_source

SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def attach(desk, run, folder=None):
    return attach_source(run, open_source(folder or desk.folder), ImportOptions())


def test_attaching_source_anchors_a_run_and_keeps_its_decision_verdict_and_unknown(desk):
    gaps = [{"path": "big.php", "kind": "over_budget"}]
    (run,) = desk.scan(claim(), source=False, verifications=verdict("needs_runtime_test"), gaps=gaps).runs
    finding = desk.project.findings.get(evidence="unchecked")
    desk.promote(finding)
    result = attach(desk, run).summary()
    case = desk.case(finding)
    assert (result.new, result.known, result.exhibits) == (0, 1, {"anchored": 2})
    assert (case.finding.state, case.finding.evidence) == ("promoted", "anchored")
    assert (case.verification.verdict, len(case.open_unknowns), case.gaps[0].path) == (
        "needs_runtime_test",
        1,
        "big.php",
    )
    assert [each.exhibit.text for each in case.exhibits] == [ENTRY, SINK]
    assert attach(desk, run).summary().unchanged


def test_attaching_gives_each_exhibit_the_status_that_an_import_with_source_gives(desk):
    desk.write({"app/run.php": php({15: SINK, 60: f"$token = '{SECRET}';"}, 70)})
    wide = "\n".join([f"$step_{n} = {n};" for n in range(16, 57)] + ["invented();"])
    exhibits = [exhibit(f"$token = '{SECRET}';", 60), exhibit(wide, 16), exhibit("", 3), exhibit("nowhere();")]
    exhibits += [exhibit(path="lost.php"), exhibit("$step_2 = 2;", 2, path="app/other.php")]
    report = {"files": [{"path": "app/other.php", "sha256": "0" * 64}]}
    claims = [claim(each, id=f"D{n}", title=f"Flaw {n}") for n, each in enumerate(exhibits)]
    attach(desk, desk.scan(*claims, source=False, **report).runs[0])
    statuses = [desk.case(each).active_exhibits[0].status for each in desk.project.findings.order_by("id")]
    assert statuses == ["anchored", "too_wide", "located", "absent", "no_file", "changed"]
    for source in (True, False):
        later = desk.scan(*claims, source=source, **report).summary()
        assert (later.new, later.known) == (0, 6)


def test_a_source_without_any_cited_file_is_refused(desk, tmp_path):
    (run,) = desk.scan(claim(), source=False).runs
    (tmp_path / "wrong").mkdir()
    (tmp_path / "wrong" / "a.txt").write_text("a")
    with pytest.raises(Refused, match="holds none of the files"):
        attach(desk, run, tmp_path / "wrong")
    assert desk.project.runs.count() == 1


def test_a_run_with_a_source_takes_no_other(desk):
    with pytest.raises(Refused, match="has a source already"):
        attach(desk, desk.scan(claim()).runs[0])


def test_a_reviewer_attaches_an_archive_on_the_runs_page(desk, signed_in, tmp_path):
    (run,) = desk.scan(claim(), source=False).runs
    client = signed_in("reviewer")
    assert "Attach, and check the quotes" in client.get(f"/p/shop/runs/{run.pk}/").text
    with open(shutil.make_archive(tmp_path / "shop", "zip", tmp_path, "source"), "rb") as archive:
        response = client.post(f"/p/shop/runs/{run.pk}/source/", {"source": archive})
    run_job(desk.project.jobs.get().pk)
    assert "with its source attached" in client.get(response.url, follow=True).text
    assert desk.project.findings.get().evidence == "anchored"


def scan_call(desk, call, title, **options):
    """A whole scan of a file with one flaw. Its other line differs at each call."""
    desk.write({"app/run.py": f"def run(data):\n    log({title!r})\n    {call}\n"})
    found = claim(exhibit(options.pop("quote", call), 3, path="app/run.py"), title=title)
    return desk.scan(found, files=[{"path": "app/run.py"}], **options)


def presences(desk):
    return list(desk.project.findings.order_by("id").values_list("presence", flat=True))


def test_a_run_without_source_knows_a_quote_that_was_reformatted_and_reworded(desk):
    scan_call(desk, "eval(data, {'a': 1})", "First")
    scan_call(desk, 'eval(\n        data, {"a": 1},\n    )', "Second", source=False)
    assert presences(desk) == ["present"]


@pytest.mark.parametrize("attached", [False, True])
def test_a_flaw_that_a_run_without_source_filed_twice_is_not_gone_under_either_number(desk, attached):
    scan_call(desk, "eval(data)", "First")
    (run,) = scan_call(desk, "eval(data)", "Second", quote="eval(", source=False).runs
    if attached:
        attach(desk, run)
    for title in ("Third", "Fourth"):
        scan_call(desk, "eval(data)", title)
        assert sorted(presences(desk)) == ["present", "unreported"]
    assert Absence.objects.get().reason == "refiled"


def test_a_source_is_asked_for_only_where_a_quote_waits_for_one(desk, signed_in):
    def is_offered():
        (run,) = desk.scan(claim(), source=False).runs
        return "Attach, and check the quotes" in signed_in("reviewer").get(f"/p/shop/runs/{run.pk}/").text

    assert is_offered()
    desk.scan(claim())
    assert not is_offered()
