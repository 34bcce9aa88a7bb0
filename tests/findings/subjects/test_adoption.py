"""A finding that was stored as code keeps its identity and its decision when it gains a subject."""

import pytest
from msgspec.structs import replace

from tests.support.scanners import CVE, KEY, in_trivys_words, sarif, scan
from verifier.readers import spreadsheet

pytestmark = pytest.mark.slow
LEAK = "generic-api-key", "generic-api-key has detected secret for file app/conf.py.", "app/conf.py"
HOSTS = "Plugin ID,Name,Risk,Host,Protocol,Port,Plugin Output\n9,{},High,web,tcp,22,{}\n"
PACKAGES = f"Title,Severity,Package,Version,CVE\nA parser hangs,High,leftpack,{{}},{CVE}\n"


def as_code(desk, monkeypatch, report):
    as_read = spreadsheet._discovery
    with monkeypatch.context() as patch:
        patch.setattr("verifier.readers.sarif.subjects.SubjectReader.of", lambda self, claim, *rest: claim)
        patch.setattr(spreadsheet, "_discovery", lambda *given: replace(as_read(*given), details=None))
        scan(desk, report)


@pytest.mark.parametrize(
    ("subject", "before", "after"),
    [
        ("package", sarif("Trivy", in_trivys_words("1.1.0")), sarif("Trivy", in_trivys_words("1.2.0"))),
        ("package", PACKAGES.format("1.1.0"), PACKAGES.format("1.2.0")),
        ("secret", sarif("gitleaks", (*LEAK, 1, KEY)), sarif("gitleaks", (*LEAK, 7, KEY))),
        (
            "endpoint",
            sarif("ZAP", ("40012", "Reflected", "https://shop.example/s?q=1")),
            sarif("ZAP", ("40012", "Reflected", "https://shop.example/s?q=2")),
        ),
        ("endpoint", HOSTS.format("Old server", "1.0"), HOSTS.format("Very old server", "1.1")),
    ],
)
def test_it_keeps_its_decision_though_the_report_changed_too(desk, monkeypatch, audited, subject, before, after):
    desk.write({"requirements.txt": "leftpack==1.2.0\n", "app/conf.py": f'key("{KEY}")\n'})
    as_code(desk, monkeypatch, before)
    desk.reject(finding := desk.project.findings.get(subject="code"))
    assert scan(desk, after) == {"known": 1}
    finding.refresh_from_db()
    assert (finding.subject, finding.state, finding.flag) == (subject, "rejected", "")


def test_a_secret_keeps_its_finding_though_its_commit_was_not_stored(desk, monkeypatch):
    report = sarif("Gitleaks", ("", "Generic secret detected", "app/old.py", 3, f'key = "{KEY}",'))
    report["runs"][0]["results"][0]["properties"] = {"offender": KEY, "commit": "a" * 40}
    as_code(desk, monkeypatch, report)
    assert scan(desk, report | {"properties": {}}) == {"known": 1}
    assert desk.project.findings.get().subject == "secret"


def test_another_package_with_the_same_cve_does_not_take_its_decision(desk, monkeypatch):
    as_code(desk, monkeypatch, sarif("Trivy", in_trivys_words("1", "libssl", "library/shop")))
    assert scan(desk, sarif("Trivy", in_trivys_words("1", "libcrypto", "library/shop"))) == {"new": 1, "gone": 1}


def test_a_clean_scan_does_not_close_a_secret_that_was_stored_as_code(desk, monkeypatch):
    desk.write({"app/conf.py": f'key("{KEY}")\n'})
    as_code(desk, monkeypatch, sarif("gitleaks", (*LEAK, 1, KEY)))
    desk.write({"app/conf.py": "key(read())\n"})
    assert scan(desk, sarif("gitleaks")) == {"unreported": 1}
