"""Each scanner's sample, checked against the samples' source."""

import gzip
import json
import subprocess
import sys

import pytest
from msgspec.json import encode

from tests.verifier.readers.reading import SAMPLES, read_saved, run_of, zipped
from verifier.checking import check_report
from verifier.errors import BadInput
from verifier.readers import read_report
from verifier.report import Package, Secret
from verifier.sources import open_source

FOLDER = SAMPLES / "scanners"
KEY, SESSION = "q7Lm2Zx9Vb4Nc8Rt1Yw6", "s3ss10nK9xQ2mV7"
IN_REQUIREMENTS = "high leftpack 1.2.0 < 1.3.0 CVE-2030-1001 in requirements.txt:3"
IN_IMAGE = "high leftpack 1.2.0 < 1.3.0 CVE-2030-1001 in shop"
SEARCH = "high GET https://shop.example/search?q=probe q"
EXPECTED = {
    "trivy.json": [IN_REQUIREMENTS, "high DS002 in Dockerfile:2", "critical secret of 0 commits in app/conf.php:2"],
    "grype.json": [IN_REQUIREMENTS.replace("leftpack", "LeftPack")],
    "osv-scanner.json": [IN_REQUIREMENTS],
    "npm-audit.json": ["high leftpack 1.2.0 < 1.3.0  in package-lock.json:8-9"],
    "pip-audit.json": [IN_REQUIREMENTS.replace("high", "medium")],
    "cyclonedx.json": [IN_IMAGE],
    "cyclonedx.xml": [IN_IMAGE],
    "dependabot.json": [IN_REQUIREMENTS],
    "wpscan.json": [
        IN_IMAGE.replace("shop", "https://shop.example"),
        "medium  https://shop.example/wp-content/debug.log",
    ],
    "gitleaks.json": ["high secret of 2 commits in app/conf.php:2"],
    "trufflehog.jsonl": ["critical secret of 2 commits in app/conf.php:2"],
    "zap.json": [SEARCH],
    "zap.xml": [SEARCH],
    "burp.xml": ["high GET https://shop.example/search q"],
    "nuclei.jsonl": [SEARCH],
    "hosts.nessus": ["high  192.0.2.7:22/tcp CVE-2030-0001", "high  192.0.2.7:22/tcp CVE-2030-0002"],
    "semgrep.json": ["high rules.command in app/conf.php:3"],
    "slither.json": ["medium unchecked-lowlevel in Vault.sol:2 Vault.sol:3"],
    "gitlab-sast.json": ["high command in app/conf.php:3"],
    "gitlab-dependency.json": [IN_REQUIREMENTS],
    "gitlab-container.json": [IN_IMAGE],
    "gitlab-secret.json": ["high secret of 1 commits in app/conf.php:2"],
    "gitlab-dast.json": ["high GET https://shop.example/search q"],
    "defectdojo.json": [IN_REQUIREMENTS, "high  https://shop.example/search q", "high  in app/conf.php:3"],
}


def checked(report, source=True):
    (run,) = check_report(report, open_source(FOLDER / "source") if source else None)
    return run


def line_of(finding):
    claim, about = finding.discovery, finding.discovery.details
    places = " ".join(f"{each.path}:{each.lines}" for each in finding.exhibits if each.status.found)
    if isinstance(about, Package):
        words = f"{about.name} {about.version} < {about.fixed} {claim.cve} in {places or about.within}"
    elif isinstance(about, Secret):
        words = f"secret of {len(about.commits)} commits in {places}"
    else:
        words = (
            f"{about.method} {about.address} {about.parameter or claim.cve}" if about else f"{claim.rule} in {places}"
        )
    return f"{claim.severity} {words}".strip()


def saved_otherwise(name):
    text = (FOLDER / name).read_text()
    yield "a byte order mark", text.encode("utf-8-sig")
    yield "UTF-16", text.encode("utf-16")
    yield "CRLF", text.replace("\n", "\r\n").encode()
    yield "blank lines around", f"\n\n{text}\n\n".encode()
    yield "gzip", gzip.compress(text.encode())
    yield "zip", zipped({f"artifact/{name}": text})
    if name.endswith(".json"):
        yield "one line", json.dumps(json.loads(text)).encode()
        yield "a fence", f"The report:\n\n```json\n{text}```\n".encode()
    if name.endswith(".jsonl"):
        records = [json.loads(line) for line in text.splitlines()]
        yield "an array", json.dumps(records).encode()
        yield "through jq", "\n".join(json.dumps(each, indent=2) for each in records).encode()


def test_every_sample_is_listed():
    assert {each.name for each in FOLDER.iterdir()} - {"source"} == set(EXPECTED)


@pytest.mark.parametrize("name", EXPECTED)
def test_a_sample_gives_its_findings_however_it_is_saved(name):
    report = read_report(FOLDER / name)
    run = checked(report)
    assert (run.run.status, list(map(line_of, run.findings))) == ("completed", EXPECTED[name])
    for how, data in saved_otherwise(name):
        (again,) = read_saved("report", data).runs
        assert (again.status, again.discoveries) == ("completed", report.runs[0].discoveries), how


@pytest.mark.parametrize("source", [True, False])
@pytest.mark.parametrize(
    "name", [each for each in EXPECTED if each not in ("semgrep.json", "gitlab-sast.json", "defectdojo.json")]
)
def test_no_secret_cookie_or_authorisation_survives_the_check(name, source):
    written = encode(checked(read_report(FOLDER / name), source)).decode()
    assert [value for value in (KEY, SESSION, "zZ9yY8xX7wW6", "lang=en") if value in written] == []


@pytest.mark.parametrize("name", EXPECTED)
def test_a_sample_that_is_cut_off_is_refused(name):
    with pytest.raises(BadInput, match="cut off"):
        read_saved("report", (FOLDER / name).read_bytes().rstrip()[:-9])


def test_a_request_keeps_the_names_of_its_cookies():
    request = checked(read_report(FOLDER / "burp.xml")).findings[0].discovery.details.request
    assert request.splitlines()[2:] == ["Cookie: sid=[REDACTED]; lang=[REDACTED]", "Authorization: [REDACTED]"]


@pytest.mark.parametrize(
    ("name", "chain"), [("trivy.json", "alpha@1.0"), ("npm-audit.json", "shopkit"), ("cyclonedx.xml", "alpha")]
)
def test_it_says_what_pulls_a_package_in(name, chain):
    assert run_of(FOLDER / name).discoveries[0].details.pulled_in_by == (chain,)


def test_pages_of_alerts_are_one_report():
    first, second = json.loads((FOLDER / "dependabot.json").read_text())
    assert len(run_of(json.dumps([first]) + json.dumps([second | {"state": "open"}])).discoveries) == 2


def test_an_advisory_with_two_cves_is_a_finding_for_each():
    report = json.loads((FOLDER / "pip-audit.json").read_text())
    report["dependencies"][1]["vulns"][0]["aliases"].append("CVE-2030-1002")
    findings = checked(read_saved("report", json.dumps(report).encode())).findings
    assert [each.discovery.cve for each in findings] == ["CVE-2030-1001", "CVE-2030-1002"]


@pytest.mark.parametrize(
    ("report", "status", "gaps"),
    [
        ({"results": [], "errors": [{"level": "warn", "message": "Timeout", "path": "a.py"}]}, "completed", ["a.py"]),
        ({"results": [], "errors": [{"level": "error", "message": "Invalid rule"}]}, "partial", []),
        ({"results": [], "errors": [], "paths": {"scanned": []}}, "failed", []),
        ({"error": {"code": "ENOLOCK", "summary": "No lock file", "detail": ""}}, "failed", []),
        ({"success": False, "error": "solc failed", "results": {}}, "failed", []),
        ({"target_url": "https://shop.example/", "scan_aborted": "It is down"}, "failed", []),
        (
            {"target_url": "https://a.example/", "interesting_findings": [], "vuln_api": {"error": "No token"}},
            "partial",
            [],
        ),
        ({"dependencies": [{"name": "own", "skip_reason": "editable"}], "fixes": []}, "partial", []),
        ({"vulnerabilities": [], "scan": {"scanner": {"name": "x"}, "status": "failure"}}, "failed", []),
        ({"@version": "2.16.1", "site": []}, "failed", []),
        ({"matches": [{"vulnerability": {"id": "CVE-2030-1001"}}], "descriptor": {}}, "partial", []),
    ],
)
def test_a_tools_error_is_a_gap_if_it_names_a_file_and_else_no_clean_run(report, status, gaps):
    run = run_of(report)
    assert (run.status, [gap.path for gap in run.gaps]) == (status, gaps)


@pytest.mark.parametrize(
    ("report", "words"),
    [
        ({"errors": [], "metrics": {}, "results": []}, "Bandit's JSON.*-f sarif"),
        ({"scan_info": {}, "warnings": []}, "Brakeman's JSON.*-f sarif"),
        ([{"check_type": "terraform", "results": {}}], "Checkov's JSON.*-o sarif"),
        ({"Issues": [], "Stats": {}}, "gosec's JSON.*-fmt sarif"),
        ({"ok": True, "vulnerabilities": []}, "Snyk's JSON.*--sarif"),
        ({"paging": {}, "issues": []}, "SonarQube's JSON.*CSV"),
        ({"totals": {}, "files": {}}, "PHP_CodeSniffer's JSON.*--report=csv"),
        ({"bomFormat": "CycloneDX", "components": []}, "no list of vulnerabilities"),
        ('<!DOCTYPE issues [<!ENTITY a "aaaa">]><issues burpVersion="1">&a;</issues>', "entity"),
        ('<!DOCTYPE issues SYSTEM "other.dtd"><issues burpVersion="1">&a;</issues>', "entity"),
        ("<issues>" + "<a>" * 300, "limit of 200 levels"),
        ("<issues>\n<a></b></issues>", "mismatched tag on line 2"),
        ('<?xml version="1.0"?><testsuite/>', "XML in an unknown format"),
    ],
)
def test_what_is_not_read_is_refused_with_the_cause(report, words):
    with pytest.raises(BadInput, match=words):
        run_of(report)


def test_the_sheet_that_the_refusal_asks_phpcs_for_is_read():
    sheet = 'File,Line,Column,Type,Message,Source,Severity,Fixable\n"a.php",3,1,error,"Not escaped",WP.Escape,5,0\n'
    (only,) = run_of(sheet).discoveries
    assert (only.title, only.rule, only.severity) == ("Not escaped", "WP.Escape", "high")


@pytest.mark.slow
def test_only_the_reader_that_fits_is_imported():
    code = "import sys, pathlib, verifier.readers as r; r.read_report(pathlib.Path(sys.argv[1])); print(*sys.modules)"
    for report, expected in ((FOLDER / "gitleaks.json", {"filing", "gitleaks"}), (SAMPLES / "scan.sarif", set())):
        done = subprocess.run([sys.executable, "-c", code, report], capture_output=True, text=True, check=True)
        assert {name.rpartition(".")[2] for name in done.stdout.split() if ".scanners." in name} == expected
