import csv
import io

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from findings.publishing.actions.correct import correct
from findings.publishing.exports import selection
from findings.unknowns.actions.record_result import ResultSubmission, record_result
from findings.vocabulary import FindingState
from reviewapp.exporting import FORMATS
from tests.support.desk import verdict
from tests.support.forms import seen
from tests.support.publishing import ALONE, edit, exported, loaded, publish_many
from verifier.markdown.to_commonmark import escape_paragraphs, fenced
from verifier.probes.vocabulary import EvidenceClass, ProbeVerdict

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"`*_[]()<>#|~-+=!&\\:; \n\ta", "1. ", "    ", "amp;", "\n\n", "```", "<img src=x>", "![a](b)", "---"]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_prose_stays_text_in_markdown(text):
    tokens = MARKDOWN.parse(escape_paragraphs(text))
    inline = [child for token in tokens for child in token.children or ()]
    assert {token.type for token in [*tokens, *inline]} <= {
        "paragraph_open",
        "paragraph_close",
        "inline",
        "text",
        "hardbreak",
    }
    assert "".join("".join(child.content for child in inline).split()) == "".join(text.split())


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_excerpt_breaks_out_of_its_fence(text):
    assert [(each.type, each.content) for each in MARKDOWN.parse(fenced(text))] == [("fence", text + "\n")]


@pytest.mark.parametrize("name", ["markdown", "html"])
def test_an_advisory_says_all_that_a_vendor_asks_for(desk, name):
    finding = desk.finding(
        cwe=[78],
        component={"type": "plugin", "name": "runner", "version": "2.1"},
        preconditions=["Debugging is on."],
        verifications=verdict("unsupported", rationale="It looks dead.", missing_preconditions=["A caller."]),
    )
    edit(desk, finding, privilege="Subscriber", first_version="1.4", steps=("Sign in.",), fix="Escape it.")
    publication = desk.publish(finding, waivers={"unsupported": "I found the caller."})
    desk.act(correct, finding, "approver", reason="It needs no account.")
    text = exported(desk, name, published=True)
    for words in (
        "SHOP-1", "runner (plugin)", "1.4 to 2.1", "Subscriber", "Sign in.", "Escape it.", "Debugging is on.",
        "CWE-78: Improper Neutralization", "7.5 (CVSS:3.1/", "Unconfirmed", "Unsupported, by sceptic",
        "independence", "Not shown: A caller.", "does not state which files", "I found the caller.", "reviewer, ",
        "approver, ", publication.digest, publication.content["exhibits"][0]["exhibit"]["sha256"],
    ):  # fmt: skip
        assert words in text
    assert text.index("It needs no account.") < text.index("Least privilege")


@pytest.mark.parametrize("name", ["markdown", "html"])
def test_a_test_result_is_printed_with_its_evidence_class_and_cautions(desk, name):
    finding = desk.finding(verifications=verdict("needs_runtime_test"))
    sitting = ResultSubmission(
        "PHP 8.2", "Multisite.", EvidenceClass.INDEPENDENT, outcome=ProbeVerdict.REPRODUCED, allowed_got_through=True
    )
    test = finding.unknowns.get()
    record_result(test.pk, by=desk.cast.tester, submission=sitting, **seen(test))
    desk.publish(finding)
    text = exported(desk, name, published=True)
    for words in ("Confirmed by a runtime test", "An independent person", "PHP 8.2", "Multisite.", "No probes were"):
        assert words in text
    assert "not reproduced" not in text


def test_a_cell_that_begins_like_a_formula_stays_text(desk):
    summaries = ["=1+1", "+1", "-1", "@SUM(A1)", "\uff1d1", "a=1"]
    for finding, summary in zip(desk.many(6), summaries, strict=True):
        edit(desk, finding, summary=summary)
    rows = csv.DictReader(io.StringIO(exported(desk, "csv")))
    assert [row["description"] for row in rows] == ["'=1+1", "'+1", "'-1", "'@SUM(A1)", "'\uff1d1", "a=1"]


def test_published_gives_the_frozen_text_alone_and_otherwise_drafts_are_marked(desk):
    published, rejected, _ = desk.many(3, cve="CVE-2026-0001")
    desk.publish(published, waivers=ALONE)
    desk.reject(rejected)
    for name in FORMATS:
        text = exported(desk, name, published=True)
        assert ("Flaw 2" in text, "Flaw 3" in text, "Flaw 4" in text) == (True, False, False), name
    for name in ("markdown", "html"):
        text = exported(desk, name)
        assert (text.count("Not published"), "SHOP-1" in text, "It is a constant." in text) == (2, True, True)
    assert [each["title"] for each in loaded(desk, "json", states=(FindingState.REJECTED,))["findings"]] == ["Flaw 3"]


def test_json_keeps_the_shape_that_scripts_read(desk):
    desk.publish(desk.load_demo()["D5"])
    assert {gap["kind"] for gap in loaded(desk, "json")["gaps"]} == {"over_budget", "excluded"}
    for document in (loaded(desk, "json"), loaded(desk, "json", published=True)):
        assert document.keys() >= {"findings", "gaps", "unknowns"}
        assert document["findings"][0].keys() >= {
            "id", "rule", "title", "severity", "verdict", "suppressed", "exhibits",
            "state", "presence", "version", "recommended_severity", "independence",
        }  # fmt: skip


def test_batches_drop_nothing_and_queries_grow_with_batches_not_findings(desk, monkeypatch):
    def queries(**chosen):
        with CaptureQueriesContext(connection) as captured:
            assert exported(desk, "markdown", **chosen).count("\n# ") == 5
        return len(captured)

    publish_many(desk, 5)
    assert (queries(), queries(published=True)) == (12, 7)
    monkeypatch.setattr(selection, "BATCH", 2)
    assert queries(published=True) == 17
