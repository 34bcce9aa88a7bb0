"""Long values are stored whole. A report that holds them already cut stands for what 0.1.0 stored."""

import json
import random

import pytest

from findings.importing.import_report import import_report
from findings.models import Unknown
from findings.upkeep.audit import audit_project
from tests.support.desk import claim, exhibit, run_file, verdict
from tests.verifier.readers.reading import read_saved
from verifier.errors import BadInput
from verifier.text import shorten

PROSE = "A long argument. " * 2000 + "The end."
WIDE = "".join(map(chr, random.Random(1).choices(range(0x20000, 0x2A000), k=900)))  # Four bytes each, and no pattern.
ADDRESS = "https://shop.example/search?state=" + "a" * 700


def imported(desk, report):
    data = report if isinstance(report, bytes) else report.encode()
    return import_report(desk.project, read_saved("report", data)).summary()


def web_scan(*addresses, rule="xss", name="XSS"):
    results = [
        {
            "ruleId": rule,
            "message": {"text": "Reflected XSS\nIn the search box."},
            "locations": [{"physicalLocation": {"artifactLocation": {"uri": address}}}],
        }
        for address in addresses
    ]
    driver = {"name": "tiny", "rules": [{"id": rule, "shortDescription": {"text": name}}]}
    return json.dumps({"version": "2.1.0", "runs": [{"tool": {"driver": driver}, "results": results}]})


def test_every_text_of_a_claim_is_stored_whole(desk):
    said = claim(exhibit() | {"note": PROSE}, title="T" * 400, claim=PROSE, preconditions=[PROSE])
    desk.scan(said, verifications=verdict("supported", rationale=PROSE), unknowns=[{"assertion": PROSE}])
    case = desk.case(desk.project.findings.get())
    assert (len(case.discovery.title), case.discovery.claim) == (300, f"{'T' * 400}\n\n{PROSE}")
    others = [case.active_exhibits[0].note, case.verification.rationale, Unknown.objects.get().assertion]
    assert [*case.discovery.preconditions, *others] == [PROSE] * 4


def test_the_page_folds_a_long_claim_and_holds_all_of_it(desk, client):
    finding = desk.finding(claim=PROSE)
    client.force_login(desk.cast.reviewer, "django.contrib.auth.backends.ModelBackend")
    page = client.get(f"/findings/{finding.pk}/").content.decode()
    assert ("Show all 34,008 characters" in page, PROSE in page) == (True, True)


def test_indexed_values_that_differ_only_at_their_end_stay_apart(desk):
    claims = [claim(exhibit(path=WIDE + end), id=end, rule=WIDE + end, component=WIDE + end) for end in "ab"]
    report = {"tool": {"name": WIDE}, "branch": WIDE}
    for scope in "ab":
        assert imported(desk, run_file(*claims, scope=WIDE + scope, **report)).new == 2
    findings = desk.project.findings.order_by("id")
    assert [len(set(findings.values_list(field))) for field in ("path", "rule", "component", "scope")] == [2] * 4
    case = desk.case(findings[0])
    assert [case.discovery.rule, case.discovery.component, case.active_exhibits[0].path] == [WIDE + "a"] * 3
    assert audit_project(desk.project) == []


@pytest.mark.parametrize(
    ("cut", "whole"),
    [
        (web_scan(shorten(ADDRESS, 200)), web_scan(ADDRESS)),
        (web_scan("a.js", rule=shorten("r" * 300, 200)), web_scan("a.js", rule="r" * 300)),
        (web_scan(shorten("d/" * 200 + "f" * 300, 600)), web_scan("d/" * 200 + "f" * 300)),
        (
            web_scan("a.lock", rule="CVE-2026-0001", name=shorten("n" * 250, 200)),
            web_scan("a.lock", rule="CVE-2026-0001", name="n" * 250),
        ),
        tuple(run_file({"title": "T", "component": name}) for name in (shorten("c" * 300, 200), "c" * 300)),
        tuple(run_file({"title": "T"}, scope=name) for name in (shorten("s" * 300, 200), "s" * 300)),
        ("Title,Severity,Notes\nT,High,second\n", "Title,Severity,Notes,Notes\nT,High,first,second\n"),
    ],
    ids=["address", "rule", "path", "title", "component", "scope", "heading"],
)
def test_a_finding_that_was_stored_with_a_cut_value_keeps_its_decision(desk, cut, whole):
    imported(desk, cut)
    desk.reject(desk.project.findings.get())
    for again in (" ", "  "):
        assert imported(desk, whole + (again.encode() if isinstance(whole, bytes) else again)).known == 1
    assert (desk.project.findings.get().state, audit_project(desk.project)) == ("rejected", [])


def test_of_two_addresses_that_were_one_finding_only_the_first_keeps_its_decision(desk):
    imported(desk, web_scan(shorten(ADDRESS, 200)))
    desk.reject(desk.project.findings.get())
    imported(desk, web_scan(f"{ADDRESS}&q=1", f"{ADDRESS}&q=2"))
    findings = desk.project.findings.order_by("id")
    assert [(each.state, desk.case(each).details.address[-3:]) for each in findings] == [
        ("rejected", "q=1"),
        ("open", "q=2"),
    ]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"claim": "x" * 1_000_001}, "the finding D1 has a text of 1,000,001 characters; the limit is 1,000,000"),
        ({"rule": "x" * 20_001}, "a path or name of 20,001 characters; the limit is 20,000"),
        ({"root": "d/" * 301 + "f"}, "a path with 301 slashes; the limit is 300"),
    ],
    ids=["text", "name", "depth"],
)
def test_a_value_past_its_limit_refuses_the_report(fields, message):
    with pytest.raises(BadInput, match=message):
        read_saved("run.json", run_file(claim(**fields)))


def test_a_long_claim_is_published_whole(desk):
    assert desk.publish(desk.finding(claim=PROSE)).content["summary"] == PROSE
