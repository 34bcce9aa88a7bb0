import pytest

from tests.verifier.readers.reading import SAMPLES, places, read_saved, run_of
from verifier.errors import BadInput
from verifier.report import Component

AUDIT = (SAMPLES / "audit.csv").read_text(encoding="utf-8")


def test_an_audits_row_is_a_discovery_and_its_other_columns_join_the_claim():
    run = run_of(AUDIT)
    first, _, last = run.discoveries
    assert (run.tool.name, run.status, run.warnings) == ("Spreadsheet", "completed", ())
    assert (first.id, first.title, first.severity, first.cwe) == ("A-1", "Any file can be read", "high", (22,))
    assert first.claim == "The path comes from the request, unchecked.\n\nRecommendation: Use a fixed path."
    assert (places(first), last.exhibits) == ([("sink", "log.php", "5", "readfile($path);")], ())


def test_a_sheet_saved_by_a_spreadsheet_reads_like_the_clean_one():
    saved = "[Confidential] Audit\r\n\r\n" + AUDIT.replace("Title,Severity", "TITLE,severity").replace("\n", "\r\n")
    assert read_saved("audit.txt", (saved + "Total,,,,7\r\n").encode("utf-16")).runs == (run_of(AUDIT),)


def test_nessus_gives_one_discovery_for_each_host_with_its_cve():
    run = run_of(SAMPLES / "nessus.csv")
    assert run.tool.name == "Nessus"
    assert [(each.rule, each.cve, each.component, each.severity) for each in run.discoveries] == [
        ("900001", "CVE-2026-0001", Component("192.0.2.1", "host"), "high"),
        ("900001", "CVE-2026-0001", Component("192.0.2.2", "host"), "high"),
        ("900002", "", Component("192.0.2.1", "host"), "info"),
    ]
    assert len({each.fingerprint for each in run.discoveries}) == 3


def test_openvas_keeps_every_cve_and_nothing_that_changes_between_exports():
    text = (SAMPLES / "openvas.csv").read_text()
    run = run_of(text)
    flaw, second, log = run.discoveries
    assert (run.tool.name, flaw.cve, second.cve, log.severity) == ("OpenVAS", "CVE-2026-0002", "CVE-2026-0003", "info")
    assert flaw.claim == "It is old.\n\nPort: 443/tcp\n\nCVE: CVE-2026-0002\n\nCVSS: 9.8\n\nHostname: web"
    assert run_of(text.replace("2026-08-10", "2026-09-01").replace("r1", "r9")) == run


def test_a_row_about_code_stays_one_finding_whatever_cves_it_lists():
    (found,) = run_of("Title;File;CVE\nT;a.php;CVE-2026-0001, CVE-2026-0002\n").discoveries
    assert (found.cve, found.claim) == ("CVE-2026-0001", "CVE: CVE-2026-0001, CVE-2026-0002")


def test_a_row_counts_towards_the_size_limit_once_for_each_cve(monkeypatch):
    monkeypatch.setattr("verifier.limits.REPORT_BYTES", 500)
    with pytest.raises(BadInput, match="with a row for each CVE, is larger"):
        run_of(f"Title;Host;CVE\n{'T' * 300};web;CVE-2026-0001 CVE-2026-0002\n")


def test_a_list_of_packages_needs_no_title_beside_its_cve():
    (found,) = run_of("Package;Installed Version;CVE;CVSS\ntinylog;1.2;cve-2026-0001;9,1\n").discoveries
    assert (found.cve, found.severity) == ("CVE-2026-0001", "critical")
    assert found.component == Component("tinylog", "package", "1.2")


def test_a_host_scan_with_no_rows_is_not_clean():
    assert run_of("Plugin ID,Risk,Host,Name\n").status == "failed"


@pytest.mark.parametrize(
    ("cell", "lines"), [("1212", "1212"), ('"1,212"', "1212"), ("1.212", "1212"), ("12.0", "12"), ("L3-L5", "3-5")]
)
def test_a_line_is_read_as_a_spreadsheet_writes_it(cell, lines):
    assert places(run_of(f"title,file,line\nT,a.php,{cell}\n").discoveries[0]) == [("sink", "a.php", lines, "")]


@pytest.mark.parametrize(("cell", "severity"), [("HIGH", "high"), ("2 - High", "high"), ("9.8", "critical")])
def test_a_severity_is_a_word_or_a_score(cell, severity):
    assert run_of(f"title,severity\nT,{cell}\n").discoveries[0].severity == severity


@pytest.mark.parametrize(
    ("row", "status", "warning"),
    [
        (",High,a.php,1", "partial", "the row on line 3 has no title; skipped"),
        ("One, two,High,a.php,1", "partial", "the row on line 3 has more cells than the header"),
        ("T,High,a.php,12-Oct", "completed", "cites the line '12-Oct', which is no number or range"),
    ],
)
def test_a_doubtful_row_is_named(row, status, warning):
    run = run_of(f"title,severity,file,line\nGood,Low,a.php,1\n{row}\n")
    assert run.status == status
    assert warning in run.warnings[0]


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        *(("Priority", cell) for cell in ("1", "8", "P1", "Urgent")),
        *(("Severity", cell) for cell in ("0", "1", "5.0", "Spicy", "Very High", "Not critical", "Medium-High")),
        ("Score", "3"),
        ("CVSS", "9.8 of ten"),
        ("CVSS", "CVSS:3.1/AV:N/AC:L"),
    ],
)
def test_a_severity_of_an_unknown_scale_refuses_the_sheet_and_names_its_column(heading, cell):
    with pytest.raises(BadInput, match=f"the column '{heading}' holds '{cell}' on line 3"):
        run_of(f"title,{heading}\nGood,Low\nT,{cell}\n")


@pytest.mark.parametrize(
    ("sheet", "severities"),
    [
        ("title,Severity\nA,9.8\nB,5\nC,0\n", ["critical", "medium", "info"]),
        ("title,Severity\nA,９．８\nB,5.0E+00\n", ["critical", "medium"]),
        ("title,CVSS\nA,1\n", ["low"]),
        ("title,Priority,CVSS\nA,1,9.8\nB,Urgent,9\nC,P4,2\n", ["critical", "critical", "low"]),
        ("title,Priority\nA,P1 - Critical\nB,Low risk\n", ["critical", "low"]),
        ("title,Priority,Severity\nA,1,Critical\n", ["critical"]),
    ],
)
def test_a_severity_is_read_where_the_sheet_shows_its_scale(sheet, severities):
    assert [each.severity for each in run_of(sheet).discoveries] == severities


def test_a_score_that_cannot_be_read_gives_way_to_the_rows_other_one():
    assert run_of("title,severity,cvss\nT,7.5,bad\n").discoveries[0].severity == "high"


@pytest.mark.parametrize(
    ("sheet", "filed"),
    [
        ("title,risk\nA,PASSED\nB,FAILED\nC,WARNING\n", [("B", "high"), ("C", "medium")]),
        ("title,severity,status\nA,Critical,PASS\nB,Low,FAIL\nC,Low,\n", [("B", "low"), ("C", "low")]),
        ("title,severity,status\nA,Low,Passed\nB,Low,With the vendor\n", [("A", "low"), ("B", "low")]),
        ("title,severity,status,result\nA,Low,Passed,Fail\n", [("A", "low")]),
    ],
)
def test_a_check_that_passed_is_no_finding(sheet, filed):
    run = run_of(sheet)
    assert (run.status, [(each.title, each.severity) for each in run.discoveries]) == ("completed", filed)


def test_two_compliance_checks_of_one_plugin_are_not_the_same_finding():
    sheet = "Plugin ID,Risk,Host,Name,Description\n9,FAILED,192.0.2.1,Unix Compliance Checks,%s : [FAILED]\n"
    first, second = (run_of(sheet % check).discoveries[0] for check in ("Root login is off", "Passwords expire"))
    assert first.fingerprint != second.fingerprint


def test_a_table_of_something_else_is_refused():
    with pytest.raises(BadInput, match="no header row of findings"):
        read_saved("staff.csv", b"name,desk\nKim,4\n")


def test_a_snippet_with_no_file_stays_in_the_claim_and_a_missing_severity_is_named():
    run = run_of("Title,Severity,File,Snippet\nA file is read,,,readfile($path);\n")
    assert (run.discoveries[0].claim, run.discoveries[0].severity) == ("Snippet: readfile($path);", "medium")
    assert [each.partition(": ")[2] for each in run.warnings] == ["a result states no severity, and is filed as medium"]


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ('Title,Severity,Description\nOne,Low,"Opens\nTwo,Critical,Lost\nThree,High,Closes"\n', "line 3 looks like"),
        ("One,Critical,a.py\nTitle,Severity,File\nTwo,Low,b.py\n", "line 1 looks like"),
        ("Title,Impact,File\nOne,Critical,a.py\n", "'Impact' holds words"),
    ],
)
def test_a_sheet_that_would_lose_a_finding_or_its_severity_is_refused(sheet, cause):
    with pytest.raises(BadInput, match=cause):
        run_of(sheet)


def test_a_summary_above_the_header_and_a_cell_of_several_lines_are_no_findings():
    run = run_of(
        "Critical,High,Low\nOverall risk,High\nSummary,High,3\n"
        'Title,Severity,Description\nOne,Low,"First, then\nmail, high, default"\n'
    )
    assert [each.title for each in run.discoveries] == ["One"]
