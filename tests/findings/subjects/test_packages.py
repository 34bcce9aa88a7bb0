from datetime import date

import pytest

from findings.importing.options import ImportOptions
from findings.importing.source_attachment import attach_source
from findings.merging.actions.split import split
from findings.queue.actions.load_epss import load_epss
from findings.remediation.actions.deadline_policy import load_kev
from tests.support.scanners import CVE, flaw, grype, in_trivys_words, sarif, scan, trivy
from verifier.epss import read_scores
from verifier.errors import BadInput
from verifier.kev import KevCatalogue
from verifier.sources import open_source


def pin(desk, version, path="requirements.txt"):
    desk.write({path: f"alpha=={version}\nleftpack=={version}\nzeta=={version}\n"})


def queue(desk):
    return list(desk.project.findings.filter(hidden=False).order_by("place", "id"))


def test_a_bump_keeps_the_finding_and_its_decision_until_a_scan_leaves_it_out(desk):
    pin(desk, "1.2.0")
    assert scan(desk, trivy(flaw())) == {"new": 1}
    desk.reject(finding := desk.project.findings.get())
    pin(desk, "1.2.1")
    assert scan(desk, trivy(flaw("1.2.1"))) == {"known": 1}
    finding.refresh_from_db()
    assert (finding.state, finding.flag, desk.case(finding).exhibits[0].exhibit.text) == (
        "rejected",
        "",
        "leftpack==1.2.1",
    )
    pin(desk, "1.2.2")
    assert scan(desk, trivy(manifest="other/requirements.txt")) == {"unreported": 1}
    assert scan(desk, trivy()) == {"gone": 1}


def test_a_scan_that_hides_it_in_an_unchanged_manifest_closes_nothing(desk):
    pin(desk, "1.2.0")
    scan(desk, trivy(flaw()))
    assert scan(desk, trivy()) == {"unreported": 1}


@pytest.mark.parametrize(("version", "change"), [("1.2.9", "unreported"), ("1.3.0", "gone")])
@pytest.mark.slow
def test_a_report_that_names_no_manifest_closes_it_only_at_a_fixed_version(desk, version, change):
    pin(desk, "1.2.0")
    scan(desk, sarif("Trivy", in_trivys_words("1.2.0")))
    pin(desk, version)
    assert scan(desk, sarif("Trivy")) == {change: 1}


def test_a_list_of_packages_does_not_show_that_they_were_checked(desk):
    scan(desk, trivy(flaw()), source=False)
    only_secrets = trivy()
    only_secrets["Results"] = [{"Target": "requirements.txt", "Class": "lang-pkgs", "Packages": [{"Name": "leftpack"}]}]
    assert scan(desk, only_secrets, source=False) == {"unreported": 1}


@pytest.mark.slow
def test_an_images_tag_is_no_part_of_it_and_another_image_says_nothing(desk):
    assert scan(desk, trivy(flaw(), flaw("1.1.0"), image="shop:1")) == {"new": 1}
    assert scan(desk, trivy(flaw("1.2.1"), image="docker.io/library/shop:2")) == {"known": 1}
    assert scan(desk, trivy(flaw(), image="admin:1")) == {"new": 1, "unreported": 1}
    assert scan(desk, trivy(image="shop:3")) == {"gone": 1, "unreported": 1}


@pytest.mark.slow
def test_a_scan_of_one_folder_says_nothing_of_its_neighbour(desk):
    pin(desk, "1.2.0", "a/requirements.txt")
    pin(desk, "1.3.0", "b/requirements.txt")
    scan(desk, grype("1.2.0", folder="/builds/7/a"))
    assert desk.project.findings.get().path == "a/requirements.txt"
    pin(desk, "1.2.1", "a/requirements.txt")
    assert scan(desk, grype(folder="/builds/8/b")) == {"unreported": 1}
    assert scan(desk, grype(folder="/builds/8/a")) == {"gone": 1}


def test_two_tools_give_one_finding_which_is_gone_once_both_say_so(desk, audited):
    pin(desk, "1.2.0")
    scan(desk, trivy(flaw()))
    assert scan(desk, grype("1.2.0")) == {"known": 1}
    (finding,) = queue(desk)
    assert ([each.tool for each in desk.case(finding).group], finding.version) == (["Trivy", "grype"], 1)
    pin(desk, "1.3.0")
    scan(desk, trivy())
    assert queue(desk) == [finding]
    scan(desk, grype())
    assert queue(desk) == []


@pytest.mark.slow
def test_a_split_lasts(desk):
    scan(desk, trivy(flaw()))
    scan(desk, grype("1.2.0"))
    first, second = desk.project.findings.order_by("id")
    desk.act(split, second, other=first.pk)
    scan(desk, grype("1.2.1"))
    assert queue(desk) == [first, second]


@pytest.mark.slow
def test_a_source_that_comes_later_shows_the_manifests_line(desk):
    pin(desk, "1.2.0")
    scan(desk, trivy(flaw()), source=False)
    attach_source(desk.project.runs.get(), open_source(desk.folder), ImportOptions())
    assert desk.case(desk.project.findings.get()).exhibits[0].exhibit.text == "leftpack==1.2.0"


@pytest.mark.slow
def test_cisas_list_and_epss_order_the_queue_within_a_severity(desk, tmp_path):
    cves = [f"CVE-2030-100{number}" for number in range(1, 6)]
    scan(desk, trivy(*(flaw(cve=cve) for cve in cves[:3]), flaw(cve=cves[4], severity="LOW")))
    scores = "".join(f"{cve},{score},0.5\n" for cve, score in zip(cves, (0.001, 0.2, 0.002, 0.9, 0.99), strict=True))
    (tmp_path / "epss.csv").write_text(
        f"#model_version:v1,score_date:2030-01-02T00:00:00Z\ncve,epss,percentile\n{scores}"
    )
    assert load_epss(read_scores(tmp_path / "epss.csv")) == 4
    load_kev(desk.project, KevCatalogue("", {cves[2]: date(2030, 2, 1)}), by=None)
    scan(desk, trivy(flaw(cve=cves[3]), image="shop:1"))
    assert [each.cve for each in queue(desk)] == [cves[2], cves[3], cves[1], CVE, cves[4]]


def test_a_score_outside_its_range_refuses_the_file(tmp_path):
    (tmp_path / "epss.csv").write_text(f"cve;epss\n{CVE};0,25\nCVE-2030-1002;25\n")
    with pytest.raises(BadInput, match="line 3"):
        read_scores(tmp_path / "epss.csv")
