"""On a line of several statements, a scanner's columns say which one a decision is about."""

import json

import pytest

from findings.importing.import_report import import_report
from findings.importing.options import ImportOptions
from findings.importing.source_attachment import attach_source
from findings.upkeep.audit import audit_project
from tests.findings.importing.test_reformatting import FULL, ONE_LINE
from tests.findings.importing.test_rescans import counts, now
from tests.verifier.readers.reading import read_saved
from verifier.sources import open_source

SINK = "eval(location.hash)"


def columns(line, part, encoding="utf-16-le"):
    start, end = (
        len(text.encode(encoding)) // len("a".encode(encoding)) + 1
        for text in (line[: line.index(part)], line[: line.index(part)] + part)
    )
    return {"startLine": 1, "startColumn": start, "endColumn": end}


def place(region):
    return {"physicalLocation": {"artifactLocation": {"uri": "a.js"}, "region": region}}


def result(region, **more):
    return {"ruleId": "no-eval", "message": {"text": "eval is harmful."}, "locations": [place(region)], **more}


def scan(desk, line, *results, source=True):
    desk.write({"a.js": line})
    log = {"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}, "results": results}]}
    report = read_saved("a.sarif", json.dumps(log).encode())
    return import_report(desk.project, report, open_source(desk.folder) if source else None, FULL)


CITATIONS = {
    "the call": lambda line: result(columns(line, SINK)),
    "its name": lambda line: result(columns(line, "eval")),
    "in bytes": lambda line: result(columns(line, SINK, "utf-8")),
    "an offset": lambda line: result({"charOffset": line.index(SINK), "charLength": len(SINK)}),
    "with the whole line": lambda line: result(columns(line, SINK) | {"snippet": {"text": line}}),
    "with its source": lambda line: result(
        columns(line, SINK), codeFlows=[{"threadFlows": [{"locations": [{"location": place(columns(line, "loc"))}]}]}]
    ),
}


@pytest.mark.parametrize("cite", CITATIONS.values(), ids=CITATIONS)
def test_a_new_version_on_the_line_keeps_the_decision_and_a_new_argument_reopens(desk, cite):
    scan(desk, ONE_LINE, cite(ONE_LINE))
    desk.reject(finding := desk.project.findings.get())
    newer = ONE_LINE.replace("1.1", "1.20-β 🙂")
    assert counts(scan(desk, newer, cite(newer))) == {"known": 1}
    assert now(finding, "state", "flag") == ("rejected", "nearby_changed")
    changed = newer.replace(SINK, SINK + ".call()")
    assert counts(scan(desk, changed, cite(changed))) == {"known": 1}
    assert now(finding, "state") == ("open",)
    assert list(audit_project(desk.project)) == []


@pytest.mark.parametrize("region", [{"startColumn": 1}, {"startColumn": 1, "endColumn": 1}, {"startColumn": 27}])
def test_columns_that_pick_no_statement_leave_the_whole_line_as_the_sink(desk, region):
    scan(desk, ONE_LINE, result({"startLine": 1} | region))
    desk.reject(finding := desk.project.findings.get())
    scan(desk, ONE_LINE.replace("hash", "href"), result({"startLine": 1} | region))
    assert now(finding, "state") == ("open",)


def test_each_of_many_findings_on_one_line_keeps_its_own_decision(desk):
    calls = [f"eval(a{number})" for number in range(60)]
    line = 'v="1.1";' + ";".join(calls)
    scan(desk, line, *(result(columns(line, call)) for call in calls))
    first, second = desk.project.findings.order_by("id")[:2]
    desk.reject(second)
    line = 'v="1.2";' + ";".join(calls[1:])
    assert counts(scan(desk, line, *(result(columns(line, call)) for call in calls[1:]))) == {"known": 59, "gone": 1}
    assert (now(first, "presence"), now(second, "presence", "state")) == (("gone",), ("present", "rejected"))


def test_columns_wait_for_a_source_that_is_attached_later(desk):
    [run] = scan(desk, ONE_LINE, result(columns(ONE_LINE, SINK)), source=False).runs
    attach_source(run, open_source(desk.folder), ImportOptions())
    desk.reject(finding := desk.project.findings.get())
    scan(desk, newer := ONE_LINE.replace("1.1", "1.20"), result(columns(newer, SINK)))
    assert now(finding, "state") == ("rejected",)
