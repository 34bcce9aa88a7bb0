"""Comments and formatting change no finding, also where 0.1.0 stored it."""

from contextlib import contextmanager
from unittest import mock

import pytest

from findings.importing.options import ImportOptions
from findings.triage.actions.add_exhibit import add_exhibit
from findings.triage.actions.strike_exhibit import strike
from findings.upkeep.audit import audit_project
from tests.findings.importing.test_rescans import counts, now
from tests.support.desk import claim, exhibit, verdict
from verifier.report import Lines
from verifier.source_text import SourceText
from verifier.sources import Source
from verifier.vocabulary import Role

TIGHT = """\
import os
def run(request):
  cmd=request.args['cmd']
  log('start',cmd)
  os.system('sh '+cmd)
  return ('done')
"""
WRAPPED = """\
import os


def run(request):
    cmd = request.args["cmd"]  # From the user.
    log("start", cmd)
    os.system(
        "sh " + cmd,
    )
    return "done"
"""
FULL = ImportOptions(full=True)


def cite(text, first, last=None, role="sink", path="a.py"):
    return exhibit("\n".join(text.split("\n")[first - 1 : last or first]), first, role, path)


@contextmanager
def without_token_hashes():
    with mock.patch.object(Source, "text", lambda source, path: SourceText(source.read(path))):
        yield


def tight_finding(desk, **fields):
    desk.write({"a.py": TIGHT})
    return desk.finding(cite(TIGHT, 3, role="entrypoint"), cite(TIGHT, 5), **fields)


def rescan_wrapped(desk, sink=(7, 9)):
    desk.write({"a.py": WRAPPED})
    return counts(desk.scan(claim(cite(WRAPPED, 5, role="entrypoint"), cite(WRAPPED, *sink))))


@pytest.mark.parametrize("sink", [(7, 9), (7, 7), (8, 8)])
def test_a_promotion_and_a_verdict_outlive_a_reformatting(desk, sink):
    finding = tight_finding(desk, verifications=verdict("supported"))
    desk.promote(finding)
    assert rescan_wrapped(desk, sink) == {"known": 1}
    assert now(finding, "state", "flag", "version", "verdict") == ("promoted", "", 2, "supported")
    assert desk.case(finding).active_exhibits[1].lines == Lines(*sink)
    desk.approve(finding)
    assert list(audit_project(desk.project)) == []


def test_a_rescan_of_the_reformatted_code_stores_nothing_again(desk):
    finding = tight_finding(desk)
    rescan_wrapped(desk)
    desk.write({"other.txt": "new"})
    rescan_wrapped(desk)
    assert finding.anchorings.count() == 2


def test_a_strike_and_an_analysts_exhibit_outlive_a_reformatting(desk):
    finding = tight_finding(desk)
    desk.act(strike, finding, key=desk.case(finding).stored_exhibits[0].key)
    desk.act(add_exhibit, finding, path="a.py", lines=Lines(4, 4), role=Role.GUARD)
    desk.reject(finding)
    evidence = desk.case(finding).evidence
    rescan_wrapped(desk)
    assert (now(finding, "state", "evidence"), desk.case(finding).evidence) == (("rejected", "anchored"), evidence)
    assert [(each.role, each.lines.start) for each in desk.case(finding).active_exhibits] == [("sink", 7), ("guard", 6)]


def test_a_change_in_the_same_commit_as_a_reformatting_reopens(desk):
    desk.reject(finding := tight_finding(desk))
    changed = WRAPPED.replace('args["cmd"]', 'form["cmd"]')
    desk.write({"a.py": changed})
    assert counts(desk.scan(claim(cite(changed, 5, role="entrypoint"), cite(changed, 7, 9)))) == {"known": 1}
    assert now(finding, "state") == ("open",)


def test_equal_statements_keep_their_own_decisions_through_a_reformatting_and_an_edit(desk):
    before = "def f(a,b):\n  eval('x'+a)\ndef g(a,b):\n  eval('x'+a)\n"
    after = 'import new\ndef g(a, b):\n    eval("x" + a)\ndef f(a, b):\n    eval("x" + a)\n'
    desk.write({"a.py": before})
    desk.scan(claim(cite(before, 2)), claim(cite(before, 4), id="D2"))
    in_f, in_g = desk.project.findings.order_by("id")
    desk.write({"a.py": after})
    assert counts(desk.scan(claim(cite(after, 3)), claim(cite(after, 5), id="D2"))) == {"known": 2}
    assert dict(desk.project.findings.values_list("id", "track__anchoring__line")) == {in_f.pk: 5, in_g.pk: 3}


def test_another_entry_of_a_long_statement_neither_reopens_nor_fixes(desk):
    before = "SETTINGS = {\n    'a': 1,\n    'verify': False,\n    'b': 2,\n}\n"
    desk.write({"a.py": before})
    desk.reject(finding := desk.finding(cite(before, 3)))
    desk.write({"a.py": (after := before.replace("2", "3").replace("'", '"'))})
    assert counts(desk.scan()) == {"unreported": 1}
    assert counts(desk.scan(claim(cite(after, 3)))) == {"known": 1}
    assert now(finding, "state", "flag") == ("rejected", "nearby_changed")


ONE_LINE = 'var v="1.1";function f(){eval(location.hash)}'


@pytest.mark.parametrize(("quote", "state"), [("eval(location.hash)", "rejected"), ("", "open")])
def test_a_new_version_on_the_sinks_line_leaves_the_finding_known_and_never_gone(desk, quote, state):
    desk.write({"a.js": ONE_LINE})
    desk.reject(finding := desk.finding(exhibit(quote, 1, path="a.js")))
    desk.write({"a.js": ONE_LINE.replace("1.1", "1.2")})
    assert counts(desk.scan(options=FULL)) == {"unreported": 1}
    assert counts(desk.scan(claim(exhibit(quote, 1, path="a.js")))) == {"known": 1}
    assert now(finding, "state", "flag") == (state, "nearby_changed" if quote else "evidence_changed")


def test_removing_the_quoted_statement_from_its_line_is_a_fix(desk):
    desk.write({"a.js": ONE_LINE})
    desk.finding(exhibit("eval(location.hash)", 1, path="a.js"))
    desk.write({"a.js": ONE_LINE.replace("eval", "show")})
    assert counts(desk.scan()) == {"gone": 1}


@pytest.mark.parametrize(("text", "presence"), [(WRAPPED, "unreported"), (TIGHT + "more()\n", "gone")])
def test_a_finding_about_a_whole_file_is_gone_only_if_the_files_code_changed(desk, text, presence):
    desk.write({"a.py": TIGHT})
    desk.finding({"role": "sink", "path": "a.py"})
    desk.write({"a.py": text})
    assert counts(desk.scan(options=FULL)) == {presence: 1}


def test_a_finding_without_token_hashes_gains_them_and_nothing_else(desk):
    with without_token_hashes():
        desk.promote(finding := tight_finding(desk, verifications=verdict("supported")))
    assert [each.mark.code for each in desk.case(finding).active_exhibits] == [None, None]
    desk.write({"other.txt": "new"})
    assert tight_finding(desk) == finding
    assert all(each.mark.code for each in desk.case(finding).active_exhibits)
    assert now(finding, "state", "flag", "version", "verdict") == ("promoted", "", 2, "supported")


def test_a_finding_without_token_hashes_outlives_a_reformatting(desk):
    with without_token_hashes():
        desk.reject(finding := tight_finding(desk))
    assert rescan_wrapped(desk) == {"known": 1}
    assert now(finding, "state") == ("rejected",)


@pytest.mark.parametrize(
    ("text", "presence"),
    [
        (TIGHT.replace("+cmd)", "+cmd)  # nosec"), "unreported"),
        (WRAPPED, "unreported"),
        (TIGHT.replace("os.system", "show"), "gone"),
    ],
)
def test_a_finding_without_token_hashes_is_gone_only_with_its_code(desk, text, presence):
    with without_token_hashes():
        tight_finding(desk)
    desk.write({"a.py": text})
    assert counts(desk.scan(options=FULL)) == {presence: 1}
