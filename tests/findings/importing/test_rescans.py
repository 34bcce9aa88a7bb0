import pytest

from findings.importing.options import ImportOptions
from findings.triage.actions.add_exhibit import add_exhibit
from findings.triage.actions.dispute import dispute
from findings.triage.actions.strike_exhibit import strike
from findings.triage.actions.withdraw_dispute import withdraw
from tests.support.desk import ENTRY, SINK, claim, exhibit, php, verdict
from tests.support.markup import unwrapped
from verifier.report import Lines
from verifier.vocabulary import Role

FIRST = php({5: ENTRY, 15: SINK})
MOVED = FIRST.replace("<?php\n", "<?php\n" + "// A comment.\n" * 40)
FIXED = php({5: ENTRY, 15: "run_safely( $cmd );"})


def counts(imported):
    result = imported.summary()
    return {
        name: getattr(result, name) for name in ("new", "known", "back", "gone", "unreported") if getattr(result, name)
    }


def now(finding, *fields):
    finding.refresh_from_db()
    return tuple(getattr(finding, field) for field in fields)


@pytest.fixture
def rejected(desk):
    finding = desk.finding()
    desk.reject(finding)
    return finding


def test_a_decision_follows_moved_code(desk, rejected):
    desk.write({"app/run.php": MOVED})
    assert counts(desk.scan(claim(exhibit(ENTRY, 45, "entrypoint"), exhibit(line=55)))) == {"known": 1}
    assert now(rejected, "state", "version", "flag") == ("rejected", 2, "")
    assert desk.case(rejected).active_exhibits[1].lines == Lines(55, 55)


def test_a_decision_follows_a_renamed_file_and_a_reworded_title(desk, rejected):
    desk.write({"app/run.php": None, "lib/exec.php": FIRST})
    exhibits = exhibit(ENTRY, 5, "entrypoint", "lib/exec.php"), exhibit(path="lib/exec.php")
    assert counts(desk.scan(claim(*exhibits, title="Shell injection"))) == {"known": 1}
    assert now(rejected, "state", "path", "title") == ("rejected", "lib/exec.php", "Shell injection")


def test_an_equal_line_inserted_above_does_not_inherit_a_rejection(desk):
    desk.reject(desk.finding(exhibit()))
    desk.write({"app/run.php": FIRST.replace("$step_7 = 7;\n", f"$step_7 = 7;\n{SINK}\n")})
    desk.scan(claim(exhibit(line=8)), claim(exhibit(line=16), id="D2"))
    assert dict(desk.project.findings.values_list("track__anchoring__line", "state")) == {8: "open", 16: "rejected"}


def test_changed_text_reopens_a_rejection_and_shows_the_difference(desk, rejected, signed_in):
    desk.write({"app/run.php": php({5: ENTRY, 15: "system( 'sudo ' . $cmd );"})})
    desk.scan(claim(exhibit(ENTRY, 5, "entrypoint"), exhibit("system( 'sudo ' . $cmd );")))
    assert now(rejected, "state", "version") == ("open", 3)
    page = signed_in("reviewer").get(f"/findings/{rejected.pk}/").text
    assert SINK in page
    assert "which reopens the finding" in page


def test_a_change_nearby_keeps_the_decision_and_flags_it(desk, rejected):
    desk.write({"app/run.php": php({5: ENTRY, 14: "$other = trim( $cmd );", 15: SINK})})
    desk.scan(claim())
    assert now(rejected, "state", "version", "flag") == ("rejected", 2, "nearby_changed")


def test_changed_evidence_flags_a_published_finding_and_leaves_it_published(desk):
    finding = desk.finding()
    desk.publish(finding)
    desk.write({"app/run.php": php({5: "$cmd = $_POST['cmd'];", 15: SINK})})
    desk.scan(claim(exhibit("$cmd = $_POST['cmd'];", 5, "entrypoint"), exhibit()))
    assert now(finding, "state", "flag") == ("published", "evidence_changed")


def test_evidence_that_changes_during_a_dispute_reopens_the_finding_when_it_ends(desk, rejected):
    desk.act(dispute, rejected, "tester", reason="It is not.")
    desk.write({"app/run.php": php({5: ENTRY, 15: "exec( $cmd );"})})
    desk.scan(claim(exhibit(ENTRY, 5, "entrypoint"), exhibit("exec( $cmd );")))
    assert now(rejected, "state") == ("disputed",)
    desk.act(withdraw, rejected, "tester")
    assert rejected.state == "open"


@pytest.mark.parametrize(
    ("source", "status", "presence"),
    [
        (FIXED, "completed", "gone"),
        (FIXED, "failed", "unreported"),
        (FIXED, "partial", "unreported"),
        (FIRST, "completed", "unreported"),
        (MOVED, "completed", "unreported"),
    ],
    ids=["fixed", "crashed", "partial", "unchanged", "only moved"],
)
def test_a_finding_that_is_left_out_is_gone_only_if_a_completed_run_shows_it_fixed(desk, source, status, presence):
    finding = desk.finding()
    desk.write({"app/run.php": source})
    assert counts(desk.scan(status=status)) == {presence: 1}
    assert now(finding, "presence", "state") == (presence, "open")
    assert finding.absence_sentence


def test_a_finding_that_comes_back_keeps_its_history(desk, rejected):
    desk.write({"app/run.php": FIXED})
    desk.scan()
    desk.write({"app/run.php": FIRST})
    assert counts(desk.scan(claim())) == {"known": 1, "back": 1}
    assert now(rejected, "presence", "state") == ("present", "rejected")
    assert [event.action for event in desk.case(rejected).events] == ["reject", "gone", "back"]


def test_an_older_report_that_arrives_late_undoes_nothing(desk):
    desk.scan(claim(), scanned_at="2026-01-01T00:00:00Z")
    desk.write({"app/run.php": FIXED})
    desk.scan(scanned_at="2026-03-01T00:00:00Z")
    desk.write({"app/run.php": FIRST})
    late = desk.scan(claim(title="Older words"), scanned_at="2026-02-01T00:00:00Z")
    assert now(desk.project.findings.get(), "presence", "title") == ("gone", "A command is built from input")
    assert "older" in late.warnings[0]


def test_only_the_main_branch_sets_presence(desk):
    finding = desk.finding()
    desk.write({"app/run.php": FIXED})
    assert counts(desk.scan(options=ImportOptions(branch="fix"))) == {"gone": 1}
    assert now(finding, "presence") == ("present",)
    assert counts(desk.scan(options=ImportOptions(branch="refs/heads/main"))) == {"gone": 1}


def test_a_branchs_finding_keeps_its_decision_when_it_reaches_the_main_branch(desk):
    desk.scan(claim(), options=ImportOptions(branch="feature"))
    finding = desk.project.findings.get(branch="feature")
    desk.reject(finding)
    desk.scan(claim())
    assert now(finding, "branch", "state") == ("", "rejected")


@pytest.mark.parametrize("other", [{"scope": "other"}, {"tool": {"name": "other"}}])
def test_another_tool_or_scope_says_nothing_of_a_finding(desk, other):
    finding = desk.finding()
    desk.write({"app/run.php": FIXED})
    desk.scan(**other)
    assert now(finding, "presence") == ("present",)


def test_a_strike_and_an_analysts_exhibit_follow_moved_code(desk):
    invented = exhibit("eval( $x );", 9, "guard")
    finding = desk.finding(invented, exhibit())
    desk.act(strike, finding, key=desk.case(finding).stored_exhibits[0].key)
    desk.act(add_exhibit, finding, path="app/run.php", lines=Lines(5, 5), role=Role.ENTRYPOINT)
    desk.promote(finding)
    desk.write({"app/run.php": MOVED})
    desk.scan(claim(invented, exhibit(line=55)))
    assert now(finding, "state", "evidence") == ("promoted", "anchored")
    assert [(each.role, each.lines.start) for each in desk.case(finding).active_exhibits] == [
        ("sink", 55),
        ("entrypoint", 45),
    ]


def test_a_change_to_an_analysts_exhibit_reopens_the_finding(desk):
    finding = desk.finding(exhibit())
    desk.act(add_exhibit, finding, path="app/run.php", lines=Lines(5, 5), role=Role.GUARD)
    desk.reject(finding)
    desk.write({"app/run.php": php({15: SINK})})
    desk.scan(claim(exhibit()))
    assert now(finding, "state", "evidence") == ("open", "refused")


def test_a_run_without_source_takes_no_evidence_away(desk, rejected):
    desk.scan(claim(), source=False)
    assert now(rejected, "state", "evidence", "version") == ("rejected", "anchored", 2)


def test_a_verdict_lasts_until_its_evidence_changes(desk):
    finding = desk.finding(verifications=verdict("supported"))
    desk.write({"app/run.php": MOVED})
    desk.scan(claim())
    assert now(finding, "verdict") == ("supported",)
    desk.write({"app/run.php": php({5: ENTRY, 15: "exec( $cmd );"})})
    desk.scan(claim(exhibit(ENTRY, 5, "entrypoint"), exhibit("exec( $cmd );")))
    assert now(finding, "verdict") == ("",)


def test_a_runs_page_compares_it_with_the_one_before(desk, signed_in):
    desk.finding()
    desk.write({"app/run.php": FIXED})
    run = desk.scan(claim(exhibit("$step_3 = 3;", 3, path="app/other.php"), rule="R2")).runs[0]
    page = unwrapped(signed_in("viewer").get(f"/p/shop/runs/{run.pk}/"))
    for figure in ("1</b> new", "0</b> known", "0</b> back again", "1</b> gone", "0</b> no longer reported"):
        assert figure in page


@pytest.mark.parametrize(("reported", "expected"), [(True, {"known": 1, "gone": 1}), (False, {"unreported": 2})])
def test_an_equal_line_that_is_another_files_own_finding_does_not_hold_up_a_fix(desk, reported, expected):
    other = claim(exhibit(line=3, path="app/other.php"), id="D2")
    desk.write({"app/other.php": php({3: SINK}, 5)})
    desk.scan(claim(), other)
    desk.write({"app/run.php": FIXED, "app/other.php": php({3: SINK}, 6)})
    assert counts(desk.scan(*[other] * reported)) == expected


@pytest.mark.parametrize(
    ("tool", "rules", "known"),
    [("Semgrep OSS", ["b.run"], 1), ("Semgrep OSS", ["b.run", "c.run"], 0), ("tiny", ["b.run"], 0)],
)
def test_only_semgreps_rule_is_followed_to_another_prefix_and_only_to_one(desk, tool, rules, known):
    desk.scan(claim(rule="a.run"), tool={"name": tool})
    assert desk.scan(*(claim(rule=rule, id=rule) for rule in rules), tool={"name": tool}).summary().known == known
