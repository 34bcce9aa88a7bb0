import csv

import pytest

from tests.support.public_data import ROOT, needs_public_data
from tests.verifier.readers.reading import SAMPLES, places, run_of
from verifier.errors import BadInput
from verifier.readers import read_report
from verifier.report import Lines, Rule, Span
from verifier.vocabulary import RunStatus

MANIFEST = ROOT / "sarif/MANIFEST.csv"
PUBLIC = list(csv.DictReader(MANIFEST.read_text(encoding="utf-8").splitlines())) if MANIFEST.exists() else []
RESULT = {"ruleId": "r", "message": {"text": "M"}}


def log(results, rules=(), **run):
    return {
        "version": "2.1.0",
        "runs": [{"tool": {"driver": {"name": "T", "rules": rules}}, "results": results, **run}],
    }


def found(result, rules=(), **run):
    (discovery,) = run_of(log([RESULT | result], rules, **run)).discoveries
    return discovery


def at(uri="a.php", **physical):
    return {"physicalLocation": {"artifactLocation": uri if isinstance(uri, dict) else {"uri": uri}, **physical}}


def line(number):
    return at(region={"startLine": number})


@needs_public_data
@pytest.mark.parametrize("row", PUBLIC, ids=lambda row: row["file"])
def test_a_public_file_gives_the_status_and_count_of_its_manifest(row):
    if row["status"] == "refused":
        with pytest.raises(BadInput):
            read_report(ROOT / "sarif" / row["file"])
    else:
        runs = read_report(ROOT / "sarif" / row["file"]).runs
        assert RunStatus.worst([run.status for run in runs]) == row["status"]
        assert sum(len(run.discoveries) for run in runs) == int(row["distinct"])


def test_a_run_keeps_its_scope_time_coverage_and_rules():
    run = run_of(SAMPLES / "scan.sarif")
    assert (run.scope, run.scanned_at.day, [file.path for file in run.files]) == ("php", 10, ["log.php"])
    assert run.rules == (Rule("read", "File read", "Fix the path."),)
    assert (run.discoveries[0].cwe, run.tool.rewords) == ((22,), False)
    assert read_report(SAMPLES / "scan.sarif", scope="mine").runs[0].scope == "mine"


@pytest.mark.parametrize(
    ("results", "succeeded", "status"),
    [
        ([], None, "completed"),
        (None, True, "completed"),
        (None, None, "failed"),
        ([], False, "failed"),
        ([], "false", "failed"),
        ([RESULT], False, "partial"),
        ([], "crashed", "partial"),
    ],
)
def test_a_scan_is_clean_only_if_it_ran(results, succeeded, status):
    assert run_of(log(results, invocations=[{"executionSuccessful": succeeded}])).status == status


def test_a_log_with_no_runs_failed():
    assert run_of({"version": "2.1.0", "runs": []}).status == "failed"


def test_another_version_is_refused_by_name():
    with pytest.raises(BadInput, match=r"is SARIF 1\.0\.0; only SARIF 2\.1\.0"):
        run_of({"version": "1.0.0", "runs": []})


def test_one_bad_result_is_skipped_and_the_run_is_partial():
    run = run_of(log([RESULT, {"ruleId": "r"}]))
    assert (run.status, len(run.discoveries)) == ("partial", 1)
    assert run.warnings == ("report: result 2 has no message; skipped",)


def test_passes_and_absent_results_are_no_findings():
    kinds = ["pass", "notApplicable", "informational", "fail", "open", "review"]
    results = [{"kind": kind, "message": {"text": kind}} for kind in kinds] + [RESULT | {"baselineState": "absent"}]
    assert [discovery.title for discovery in run_of(log(results)).discoveries] == ["fail", "open", "review"]


def test_an_exact_repeat_is_merged_and_another_column_is_not():
    columns = [RESULT | {"locations": [at(region={"startLine": 1, "startColumn": column})]} for column in (1, 1, 9)]
    assert [discovery.id for discovery in run_of(log(columns)).discoveries] == ["R1", "R3"]


@pytest.mark.parametrize(
    ("statuses", "suppressed"),
    [([], False), ([None], True), (["accepted"], True), (["underReview"], False), (["accepted", "rejected"], False)],
)
def test_a_suppression_counts_unless_it_is_in_doubt(statuses, suppressed):
    assert found({"suppressions": [{"status": status} for status in statuses]}).suppressed is suppressed


@pytest.mark.parametrize(
    ("result", "rule", "severity"),
    [
        ({"properties": {"security-severity": 9}}, {}, "critical"),
        ({"level": "note"}, {"properties": {"security-severity": "8.9"}}, "high"),
        ({}, {"properties": {"security-severity": "4.0"}}, "medium"),
        ({}, {"properties": {"security-severity": "3.9"}}, "low"),
        ({}, {"properties": {"security-severity": "Critical"}}, "critical"),
        ({"level": "error", "properties": {"security-severity": "NaN", "issue_severity": "LOW"}}, {}, "low"),
        ({"level": "note"}, {"defaultConfiguration": {"level": "error"}}, "low"),
        ({}, {"defaultConfiguration": {"level": "error"}}, "high"),
        ({}, {}, "medium"),
    ],
)
def test_severity_comes_from_the_first_source_that_has_one(result, rule, severity):
    assert found(result, [{"id": "r"} | rule]).severity == severity


@pytest.mark.parametrize(
    ("reference", "rule"),
    [
        ({"ruleIndex": 1}, "b"),
        ({"ruleId": "a", "ruleIndex": 1}, "a"),
        ({"ruleId": "a/part"}, "a"),
        ({"rule": {"guid": "G"}}, "b"),
        ({"rule": {"index": 0, "toolComponent": {"index": 0}}}, "x"),
        ({"ruleId": "new", "ruleIndex": 9}, "new"),
    ],
)
def test_a_rule_is_named_by_id_index_or_guid(reference, rule):
    tool = {"driver": {"rules": [{"id": "a"}, {"id": "b", "guid": "g"}]}, "extensions": [{"rules": [{"id": "x"}]}]}
    assert found({"ruleId": None} | reference, tool=tool).rule == rule


@pytest.mark.parametrize(
    ("message", "text"),
    [
        ({"id": "m", "arguments": ["x"]}, "x is {bad} {1}"),
        (
            {"text": r"From [user \[input\]](1) to [docs](https://example.org)"},
            "From user [input] to [docs](https://example.org)",
        ),
        ({"text": "Keep {0} and {{"}, "Keep {0} and {{"),
        ("Bare", "Bare"),
        ({"text": "a\0b\ud800"}, "a\u2400b\ufffd"),
    ],
)
def test_a_message_is_filled_in_and_loses_its_inner_links(message, text):
    assert (
        found({"message": message}, [{"id": "r", "messageStrings": {"m": {"text": "{0} is {{bad}} {1}"}}}]).claim
        == text
    )


@pytest.mark.parametrize(
    ("location", "path"),
    [
        ("my%20app/caf%C3%A9.php", "my app/café.php"),
        ("./a/../b.php", "b.php"),
        ("file:///src/a.php", "/src/a.php"),
        ("file:////src/a.php", "/src/a.php"),
        ("file:///C:/src/a.php", "C:/src/a.php"),
        ("C:\\src\\a.php", "C:/src/a.php"),
        ("a%00.php", "a\u2400.php"),
        ({"uri": "a.php", "uriBaseId": "UNDEFINED"}, "a.php"),
        ({"uri": "a.php", "uriBaseId": "APP"}, "/src/app/a.php"),
        ({"uri": "a.php", "uriBaseId": "LOOP"}, "x/a.php"),
        ({"index": 0}, "listed.php"),
    ],
)
def test_a_uri_becomes_a_path(location, path):
    bases = {
        "ROOT": {"uri": "file:///src"},
        "APP": {"uri": "app/", "uriBaseId": "ROOT"},
        "LOOP": {"uri": "x/", "uriBaseId": "LOOP"},
    }
    run = {"originalUriBaseIds": bases, "artifacts": [{"location": {"uri": "listed.php"}}]}
    assert found({"locations": [at(location)]}, **run).exhibits[0].path == path


@pytest.mark.parametrize(
    ("physical", "expected"),
    [
        ({}, (None, "", None)),
        ({"region": {"startLine": 0}}, (None, "", None)),
        ({"region": {"startLine": "3", "endLine": "4"}}, (Lines(3, 4), "", None)),
        ({"region": {"startLine": 3, "endLine": 5, "endColumn": 1}}, (Lines(3, 4), "", None)),
        ({"region": {"charOffset": 7, "charLength": 2}}, (None, "", Span(7, 2))),
        ({"region": {"byteOffset": 7}}, (None, "", Span(7, 0, True))),
        ({"region": {"startLine": 3, "snippet": {"rendered": {"text": "3| x"}}}}, (Lines(3, 3), "", None)),
        (
            {"region": {"startLine": 3}, "contextRegion": {"startLine": 2, "snippet": {"text": "a\nb\nc\n"}}},
            (Lines(3, 3), "b", None),
        ),
        (
            {
                "region": {"startLine": 3, "snippet": {"text": "try:\n"}},
                "contextRegion": {"startLine": 5, "snippet": {"text": "shell=True)\ntry:\n"}},
            },
            (Lines(3, 3), "", None),
        ),
    ],
)
def test_a_region_gives_lines_a_quote_or_a_span(physical, expected):
    (exhibit,) = found({"locations": [at(**physical)]}).exhibits
    assert (exhibit.lines, exhibit.quote, exhibit.span) == expected


def test_every_location_and_flow_belongs_to_one_finding_with_the_sink_first():
    flow = {"threadFlows": [{"locations": [{"location": line(1)}, {"index": 0}, {"location": line(9)}]}]}
    result = {"locations": [line(9), line(7)], "codeFlows": [flow], "relatedLocations": [line(5)]}
    assert [
        (role, lines) for role, _, lines, _ in places(found(result, threadFlowLocations=[{"location": line(2)}]))
    ] == [
        ("sink", "9"),
        ("context", "7"),
        ("entrypoint", "1"),
        ("transform", "2"),
        ("context", "5"),
    ]


def test_a_fingerprint_can_be_a_number():
    assert found({"fingerprints": {"a": 1}}).fingerprint != found({"fingerprints": {"a": 2}}).fingerprint


def test_a_file_that_a_successful_tool_could_not_parse_is_a_failed_gap():
    said = [
        {"level": level, "message": {"text": "syntax error"}, "locations": [at(path)]}
        for level, path in (("error", "a.py"), ("error", "b.py"), ("note", "c.py"))
    ]
    run = run_of(log([], invocations=[{"executionSuccessful": True, "toolConfigurationNotifications": said}]))
    assert [(gap.path, gap.kind) for gap in run.gaps] == [("a.py", "failed"), ("b.py", "failed")]
    assert [warning.partition(": ")[2] for warning in run.warnings] == [
        "the tool reported: syntax error (a.py and 1 more)"
    ]


def test_a_syntax_error_that_ruff_reports_as_a_result_is_a_gap_and_no_finding():
    run = run_of(log([RESULT | {"ruleId": "invalid-syntax", "locations": [line(number)]} for number in (3, 4)]))
    assert (run.discoveries, [(gap.path, gap.kind) for gap in run.gaps]) == ((), [("a.php", "failed")])


@pytest.mark.parametrize(
    ("notice", "overrides", "status"),
    [
        ({"level": "error"}, [], "partial"),
        ({"level": "error", "locations": [at(".")]}, [], "partial"),
        ({"level": "error", "locations": [at("a.py")]}, [], "completed"),
        ({"level": "warning"}, [], "completed"),
        ({}, [], "completed"),
        ({"descriptor": {"index": 0}}, [], "partial"),
        ({"descriptor": {"id": "crash"}, "level": "note"}, [], "completed"),
        (
            {"descriptor": {"id": "slow"}},
            [{"descriptor": {"id": "slow"}, "configuration": {"level": "error"}}],
            "partial",
        ),
    ],
)
def test_an_error_that_names_no_file_makes_a_successful_run_partial(notice, overrides, status):
    tool = {"driver": {"notifications": [{"id": "crash", "defaultConfiguration": {"level": "error"}}]}}
    invocation = {
        "executionSuccessful": True,
        "toolExecutionNotifications": [notice],
        "notificationConfigurationOverrides": overrides,
    }
    assert run_of(log([], tool=tool, invocations=[invocation])).status == status


@pytest.mark.parametrize("results", [None, []])
@pytest.mark.parametrize("kept", ["results", "invocations"])
def test_what_stands_in_an_external_file_is_missing(results, kept):
    external = {kept: [{"location": {"uri": "a.sarif-external-properties"}}]}
    run = run_of(log(results, externalPropertyFileReferences=external, invocations=[{"executionSuccessful": True}]))
    assert run.status == "partial"
    assert f"keeps its {kept} in external files" in run.warnings[0]


@pytest.mark.parametrize(
    ("result", "invocations", "severity"),
    [
        ({}, 1, "high"),
        ({"level": "warning"}, 1, "medium"),
        ({"provenance": {"invocationIndex": 0}}, 2, "high"),
        ({"provenance": {"invocationIndex": 1}}, 2, "low"),
        ({}, 2, "low"),
    ],
)
def test_the_results_own_invocation_overrides_its_rules_level(result, invocations, severity):
    raising = {"ruleConfigurationOverrides": [{"descriptor": {"index": 0}, "configuration": {"level": "error"}}]}
    rules = [{"id": "r", "defaultConfiguration": {"level": "note"}}]
    assert found(result, rules, invocations=[raising, {}][:invocations]).severity == severity


@pytest.mark.parametrize(
    ("reference", "cwe"),
    [
        ({"id": "78", "toolComponent": {"name": "CWE"}}, (78,)),
        ({"id": "CWE-78"}, (78,)),
        ({"index": 0, "toolComponent": {"index": 1}}, (78,)),
        ({"guid": "T", "toolComponent": {"guid": "C"}}, (78,)),
        ({"id": "3", "toolComponent": {"index": 0}}, ()),
    ],
)
def test_a_cwe_can_be_a_taxon_of_the_result_or_of_its_rule(reference, cwe):
    taxonomies = [{"name": "OWASP"}, {"name": "CWE", "guid": "c", "taxa": [{"id": "78", "guid": "t"}]}]
    assert found({"taxa": [reference]}, taxonomies=taxonomies).cwe == cwe
    assert found({}, [{"id": "r", "relationships": [{"target": reference}]}], taxonomies=taxonomies).cwe == cwe
