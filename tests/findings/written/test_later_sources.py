import pytest

from findings.access import access_project
from findings.importing.actions.set_run_aside import set_run_aside
from findings.importing.add_source import add_source
from findings.importing.setting_aside.plan import plan_setting_aside
from findings.scorecard.compute import compute_scorecard
from findings.scorecard.sql_queries import ScorecardScope
from findings.source.read_files import revision_of
from findings.unknowns.actions.add_manual_finding import ManualClaim, PickedLines, add_manual_finding
from findings.upkeep.audit import audit_project
from findings.written.reply import draft_reply
from tests.support.written import CART, INVENTED, LINK, coupon_report, report, send
from verifier.quotes.misquotes import OTHER_SECRET
from verifier.report import Lines
from verifier.sources import open_source
from verifier.vocabulary import Role, Severity
from verifier.written.summary import quote_summary

pytestmark = pytest.mark.slow

FUNCTION = "\n".join(CART.split("\n")[1:7])


def release(desk, text=CART, **files):
    desk.write({"app/cart.php": text, **files})
    (run,) = add_source(desk.project, open_source(desk.folder)).runs
    assert audit_project(desk.project) == []
    return run


def now(desk, finding):
    finding.refresh_from_db()
    return (
        finding.presence,
        finding.state,
        [(e.status, e.path, str(e.lines or "")) for e in desk.case(finding).active_exhibits],
    )


def test_a_second_batch_replaces_no_report_and_leaves_none_unreported(desk):
    first = send(desk, report(), coupon_report())
    second = send(desk, report(by="Bo Test"), report(), report())
    assert (len(first), len(second)) == (2, 1)
    assert set(desk.project.findings.values_list("presence", flat=True)) == {"present"}
    assert desk.project.runs.latest("id").changes == {"new": 1, "known": 1}
    assert audit_project(desk.project) == []


def test_a_report_without_source_is_checked_against_the_latest_or_else_the_next(desk):
    (early,) = send(desk, report(), source=False)
    assert now(desk, early)[2] == [("no_source", "", "")]
    release(desk)
    (late,) = send(desk, coupon_report(), source=False)
    assert now(desk, early)[2] == [("anchored", "app/cart.php", "6")]
    assert now(desk, late)[2] == [("anchored", "app/cart.php", "11")]


def test_moved_code_keeps_its_decision_and_a_link_follows_its_lines(desk):
    quoted, linked = send(desk, report(quote="@> system( $cmd );"), f"# Flaw\n\n{LINK}#L11\n")
    desk.reject(quoted)
    release(desk, CART.replace("<?php\n", "<?php\n// One.\n// Two.\n"))
    send(desk, f"# Flaw\n\n{LINK}#L11\n")
    assert now(desk, quoted) == ("present", "rejected", [("edited", "app/cart.php", "8")])
    assert now(desk, linked) == ("present", "open", [("located", "app/cart.php", "13")])
    release(desk, None, **{"app/basket.php": CART})
    assert now(desk, quoted) == ("present", "rejected", [("edited", "app/basket.php", "6")])


def test_it_is_gone_when_its_code_is_and_back_when_that_is(desk):
    shell, coupon = send(desk, report(), coupon_report())
    release(desk, CART.replace("system( $cmd );", "system( $cmd ); // nosec"))
    assert now(desk, shell)[0] == "present"
    release(desk, CART.replace("system( $cmd );", "queue_job( 'export' );"))
    assert (send(desk, report()), now(desk, shell)[0], now(desk, coupon)[0]) == ([], "gone", "present")
    release(desk)
    assert now(desk, shell)[0] == "present"


def test_a_change_inside_a_quoted_function_reopens_the_report_and_is_no_fix(desk):
    (finding,) = send(desk, report(quote=FUNCTION))
    desk.reject(finding)
    release(desk, CART.replace("    if ( ! allowed( $cmd ) ) { return; }\n", ""))
    assert now(desk, finding) == ("present", "open", [("located", "app/cart.php", "2-6")])


def test_a_quote_of_code_that_arrives_later_is_no_longer_invented(desk):
    (finding,) = send(desk, report(quote=INVENTED))
    release(desk, CART + "// Nothing new.\n")
    assert not desk.project.runs.filter(origin="recheck").exists()
    release(desk, CART + INVENTED + "\n")
    assert now(desk, finding)[2] == [("anchored", "app/cart.php", "14")]


def test_another_tree_says_nothing_of_it(desk, tmp_path):
    (finding,) = send(desk, report())
    (tmp_path / "site").mkdir()
    (tmp_path / "site/about.php").write_text("<?php echo 1;")
    add_source(desk.project, open_source(tmp_path / "site"))
    assert now(desk, finding) == ("present", "open", [("anchored", "app/cart.php", "6")])


def test_setting_a_source_aside_undoes_what_it_showed_and_any_batch_can_be_set_aside(desk):
    owner, (shell,), (coupon,) = (
        access_project(desk.cast.owner, "shop"),
        send(desk, coupon_report()),
        send(desk, report()),
    )
    first = desk.project.runs.earliest("id")
    mistake = release(desk, CART.replace("system( $cmd );", ""))
    send(desk, coupon_report(by="Di Test"), source=False)
    assert now(desk, coupon)[0] == "gone"
    for run in (mistake, first):
        set_run_aside(owner, run, reason="A mistake.", seen=plan_setting_aside(run).digest)
    assert (now(desk, coupon)[0], now(desk, shell)[0], audit_project(desk.project)) == ("present", "set_aside", [])


def test_an_analysts_finding_is_followed_too(desk):
    picks = [
        PickedLines(Role.ENTRYPOINT, "app/run.php", Lines(5, 5)),
        PickedLines(Role.SINK, "app/cart.php", Lines(6, 6)),
    ]
    access = access_project(desk.cast.reviewer, "shop")
    finding = add_manual_finding(access, release(desk), ManualClaim("Mine", Severity.HIGH), picks, seen="")
    release(desk, "<?php\n\n" + CART.removeprefix("<?php\n"))
    assert now(desk, finding) == (
        "present",
        "open",
        [("anchored", "app/run.php", "5"), ("anchored", "app/cart.php", "7")],
    )
    release(desk, CART.replace("system( $cmd );", ""))
    assert now(desk, finding)[0] == "gone"


@pytest.mark.parametrize("text", [report(), f"# Flaw\n\n{LINK}#L6\n"], ids=["quoted", "linked"])
@pytest.mark.parametrize("edited", ["system( $cmd . $name );", "passthru( $cmd );"])
def test_one_line_that_is_edited_in_place_reopens_the_report_and_is_not_gone(desk, text, edited):
    (finding,) = send(desk, text)
    desk.reject(finding)
    release(desk, CART.replace("system( $cmd );", edited).replace("    log_export( $name );\n", ""))
    assert now(desk, finding) == ("present", "open", [("located", "app/cart.php", "5")])


def test_a_neighbour_that_is_like_a_removed_line_does_not_stand_in_for_it(desk):
    both = CART.replace("system( $cmd );", "system( $cmd );\n    system( $name );")
    desk.write({"app/cart.php": both, "app/run.php": "<?php\n"})
    (finding,) = send(desk, report())
    release(desk, CART.replace("system( $cmd );", "system( $name );"))
    assert now(desk, finding)[0] == "gone"


@pytest.mark.parametrize("more", ["", "And:\n\n```php\nsystem( $cmd );\n```"])
def test_a_quote_with_the_wrong_secret_stays_refused_though_both_are_masked(desk, more):
    code = "$link = connect( $host );\n$password = '{}';\n"
    desk.write({"app/cart.php": CART + code.format("hunter2Xk29fLq8Zp"), "app/run.php": "<?php\n"})
    (finding,) = send(desk, report(quote=code.format("admin123456"), more=more))
    release(desk, CART + "\n// Moved.\n" + code.format("hunter2Xk29fLq8Zp"))
    assert (now(desk, finding)[2][0][0], desk.case(finding).active_exhibits[0].hint) == ("absent", OTHER_SECRET)


@pytest.mark.parametrize("line", ["system( $cmd . $name );", "// system( $cmd );"])
def test_a_quote_whose_line_changes_is_still_a_quote_and_counts_for_its_reporter(desk, line):
    (finding,) = send(desk, report())
    release(desk, CART.replace("system( $cmd );", line))
    finding.refresh_from_db()
    case = desk.case(finding)
    assert quote_summary(case.active_exhibits) == "1 quote: 1 changed in the source since."
    assert "has changed since you wrote" in draft_reply(case, case.details)
    assert compute_scorecard(ScorecardScope(desk.project.pk)).reviewers[0].quotes["anchored"].number == 1


def test_a_line_of_script_that_is_commented_out_no_longer_matches(desk):
    script = (
        "function show(rows) {\n  check(rows);\n  const merged = { ...defaults, ...rows[0] };\n  send(merged);\n}\n"
    )
    desk.write({"app/cart.php": CART, "web/user.js": script})
    (finding,) = send(desk, report(quote="const merged = { ...defaults, ...rows[0] };"))
    release(desk, **{"web/user.js": script.replace("const", "// const")})
    assert now(desk, finding) == ("present", "open", [("located", "web/user.js", "3")])


def test_its_callers_are_read_in_the_latest_source_though_nothing_that_it_cites_changed(desk):
    (finding,) = send(desk, report())
    later = release(desk, **{"app/cron.php": "<?php run_export( 'all' );\n"})
    assert revision_of(desk.case(finding)) == later
