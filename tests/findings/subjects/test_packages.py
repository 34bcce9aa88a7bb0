import json
from datetime import date

import pytest

from findings.errors import Refused
from findings.importing.options import ImportOptions
from findings.importing.source_attachment import attach_source
from findings.merging.actions.split import split
from findings.queue.actions.load_epss import load_epss
from findings.remediation.actions.deadline_policy import load_kev
from findings.triage.actions.reject import reject
from tests.support.publishing import exported
from tests.support.scanners import CVE, GHSA, flaw, grype, in_trivys_words, sarif, scan, trivy
from verifier.epss import read_scores
from verifier.errors import BadInput
from verifier.kev import KevCatalogue
from verifier.sources import open_source
from verifier.vocabulary import FailedGate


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
    assert scan(desk, trivy()) == {"unreported": 1}
    desk.write({"requirements.txt": "leftpack>=1.2\n"})
    assert scan(desk, trivy(manifest="other/requirements.txt")) == {"unreported": 1}
    assert scan(desk, trivy()) == {"gone": 1}


def test_a_scan_that_hides_it_closes_nothing_while_the_manifest_pins_that_version(desk):
    pin(desk, "1.2.0")
    scan(desk, trivy(flaw(fixed="")))
    assert scan(desk, trivy()) == {"unreported": 1}
    desk.write({"requirements.txt": "leftpack==1.2.0\nother==2.0\n"})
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
    pin(desk, "1.2.1", "a/requirements.txt")  # Grype names no fix here.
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


@pytest.mark.slow
def test_a_scan_of_an_images_system_packages_says_nothing_of_the_others(desk):
    scan(desk, trivy(flaw(), image="shop:1"))
    system = trivy(image="shop:1")
    system["Results"][0] |= {"Class": "os-pkgs", "Type": "debian"}
    assert scan(desk, system) == {"unreported": 1}


@pytest.mark.slow
def test_a_dependabot_alert_is_gone_only_when_it_is_listed_as_fixed(desk):
    def alert(name, state="open"):
        dependency = {"package": {"name": name, "ecosystem": "npm"}, "manifest_path": "package-lock.json"}
        return {"state": state, "dependency": dependency, "security_advisory": {"ghsa_id": GHSA, "severity": "high"}}

    scan(desk, [alert("one"), alert("two")])
    assert scan(desk, [alert("two")]) == {"known": 1, "unreported": 1}
    assert scan(desk, [alert("one", "fixed")]) == {"gone": 1, "unreported": 1}


def vex(desk):
    statements = json.loads(exported(desk, "openvex"))["statements"]
    return [(each["status"], each["products"][0].get("subcomponents")) for each in statements]


@pytest.mark.slow
def test_openvex_calls_only_the_fixed_release_fixed(desk):
    scan(desk, trivy(flaw(), image="shop:1"))
    desk.promote(desk.project.findings.get())
    scan(desk, trivy(image="shop:2"))
    assert vex(desk) == [("fixed", [{"@id": "pkg:pypi/leftpack@1.3.0"}])]


@pytest.mark.slow
def test_openvex_knows_a_finding_by_the_cve_that_another_tool_gives_its_advisory(desk):
    only_ghsa = grype("1.2.0")
    only_ghsa["matches"][0]["relatedVulnerabilities"] = []
    scan(desk, only_ghsa)
    scan(desk, trivy(flaw()))
    scan(
        desk,
        sarif(
            "osv-scanner",
            (CVE, f"Package 'leftpack@1.2.0' is vulnerable to '{CVE}' (also known as '{GHSA}').", "requirements.txt"),
        ),
    )
    first, second = queue(desk)
    desk.promote(first if not first.cve else second)
    desk.reject(second if not first.cve else first)
    assert {status for status, _ in vex(desk)} == {"affected"}


@pytest.mark.slow
def test_out_of_scope_does_not_say_that_a_product_is_not_affected(desk):
    scan(desk, trivy(flaw()))
    desk.act(reject, desk.project.findings.get(), gate=FailedGate.SCOPE, reason="Another team's.")
    with pytest.raises(Refused, match="no empty document"):
        vex(desk)
