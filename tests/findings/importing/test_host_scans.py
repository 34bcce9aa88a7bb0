"""A host scanner's row can list many CVEs, and the list changes between scans."""

from findings.importing.import_report import import_report
from tests.findings.importing.test_rescans import counts
from tests.verifier.readers.reading import read_saved


def scan(desk, *numbers):
    cves = ",".join(f"CVE-2026-000{number}" for number in numbers)
    sheet = f'Plugin ID,Name,Risk,Host,Port,CVE\n9,Old server,High,web,22,"{cves}"\n'
    return counts(import_report(desk.project, read_saved("a.csv", sheet.encode())))


def test_each_cve_keeps_its_own_decision_when_the_list_changes(desk):
    assert scan(desk, 2, 3) == {"new": 2}
    desk.reject(desk.project.findings.get(cve="CVE-2026-0003"))
    assert scan(desk, 1, 3, 2) == {"new": 1, "known": 2}
    assert scan(desk, 3, 4) == {"new": 1, "known": 1, "unreported": 2}
    assert list(desk.project.findings.filter(state="rejected").values_list("cve", flat=True)) == ["CVE-2026-0003"]


def test_a_row_that_was_stored_as_one_finding_stays_that_of_its_first_cve(desk, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("verifier.readers.spreadsheet._one_for_each_cve", lambda row: [row])
        assert scan(desk, 2, 3) == {"new": 1}
    desk.reject(desk.project.findings.get())
    assert scan(desk, 2, 3, 4) == {"new": 2, "known": 1}
    assert desk.project.findings.get(state="rejected").cve == "CVE-2026-0002"
