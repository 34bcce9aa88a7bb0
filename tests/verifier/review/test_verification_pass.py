import pytest

from tests.support.model_server import MemoryAnswers, ModelServer, claim, exhibit, findings, verdicts
from tests.support.review_trees import AUTH, LOG, MAIN, SINK, write_tree
from verifier.checking import check_run
from verifier.report import Discovery, Exhibit, Lines
from verifier.review import Asking, ClaimToVerify, Options, Root, verify
from verifier.sources import open_source
from verifier.vocabulary import Role

TWO = findings(claim(exhibit(LOG, SINK), severity="medium"), claim(exhibit(LOG, "invented();"), title="Another"))
ON_LOG = Options(roots=(Root(LOG, (AUTH,)),))


def stored(ref, path=LOG, author="", sha256="", **fields):
    cited = (Exhibit(Role.SINK, path, Lines(2, 2), sha256=sha256),)
    return ClaimToVerify(Discovery(id=ref, title=f"Hit {ref}", exhibits=cited, **fields), author)


@pytest.fixture
def run_verify(shop, server):
    def run(claims, script=verdicts):
        server.script = script
        return verify(open_source(shop), claims, Options(), Asking(verifier=server.endpoint("gpt-5")))

    return run


def test_the_verifier_has_its_own_server_and_the_same_files_and_cannot_raise_a_severity(run_review, shop, server):
    with ModelServer(lambda asked: verdicts(asked, "unsupported", severity="critical", gate="trust")) as other:
        done = run_review(lambda asked: TWO, ON_LOG, verifier=other.endpoint("sceptic"))
    [asked] = other.asked
    assert (asked.model, asked.files) == ("sceptic", server.asked[0].files)
    checks = [each["exhibits"][0]["checked"] for each in asked.claims]
    assert checks == ["found in the file", "NOT found in the files shown"]
    [first] = check_run(done.run, open_source(shop)).findings[0].verifications
    assert (first.severity, first.attempted_severity, first.gate) == ("medium", "critical", "trust")


@pytest.mark.parametrize(
    ("ids", "verdict", "fault"),
    [
        (["D1", "D2", "D3"], "supported", "a claim that nobody made"),
        (["D1"], "supported", "skips a claim"),
        (["D1", "D2", "D2"], "supported", "repeats a claim"),
        (["D1", "D2"], "probably", "none of supported"),
    ],
)
def test_a_pass_that_adds_skips_or_repeats_is_refused_whole(run_review, ids, verdict, fault):
    answer = {"verdicts": [{"discovery": ref, "verdict": verdict} for ref in ids]}
    done = run_review(lambda asked: answer if asked.kind == "verify" else TWO, ON_LOG, verifies=True)
    assert (done.run.status, len(done.run.discoveries), done.run.verifications) == ("partial", 2, ())
    assert fault in done.run.gaps[0].detail


def test_stored_claims_are_verified_under_their_own_ids_and_authors(run_verify, server):
    done = run_verify([stored("41", author="gpt-5"), stored("42", author="claude-x"), stored("43", AUTH)])
    assert [(each.discovery, each.independence) for each in done.verifications] == [
        ("41", "same_model"),
        ("42", "other_family"),
        ("43", "unknown"),
    ]
    assert sorted(list(asked.files) for asked in server.asked) == [[AUTH, MAIN], [LOG, MAIN]]
    assert (done.status, done.tokens, done.unverified) == ("completed", 2200, {})


def test_many_hits_in_one_file_are_asked_ten_at_a_time(run_verify, server):
    assert len(run_verify([stored(str(number)) for number in range(23)]).verifications) == 23
    assert sorted(len(asked.claims) for asked in server.asked) == [3, 10, 10]


def test_a_claim_whose_source_cannot_be_had_is_not_asked_about(run_verify, server, shop):
    write_tree(shop, {"shop/big.php": "x" * 300_000})
    done = run_verify([stored("1", sha256="0" * 64), stored("2", "gone.php"), stored("3", "shop/big.php")])
    assert (done.status, list(done.unverified), server.asked) == ("failed", ["1", "2", "3"], [])
    assert done.unverified["1"] == f"{LOG} is not as it was when the claim was made"


def test_needs_runtime_test_opens_an_unknown(run_verify):
    done = run_verify([stored("1")], lambda asked: verdicts(asked, "needs_runtime_test", missing_preconditions=["On"]))
    assert [(each.discovery, each.consumer, each.missing_preconditions) for each in done.unknowns] == [
        ("1", "tester", ("On",))
    ]


def test_a_password_that_a_scanner_repeats_is_not_sent(run_verify, server):
    run_verify([stored("1", claim="Possible hardcoded value hunter2-Zx9")])
    assert server.asked[0].claims[0]["claim"] == "Possible hardcoded value [REDACTED]"


def test_a_secret_that_only_its_claim_points_out_is_masked_for_every_question_on_that_file(run_verify, server, shop):
    write_tree(shop, {MAIN: "<?php // Plugin Name: Shop\n$door = 'opensesame77';\n"})
    run_verify([stored("1", MAIN, cwe=(798,)), stored("2")])
    assert [asked.files[MAIN].split("\n")[1] for asked in server.asked] == ["2|$door = '[REDACTED]';"] * 2


@pytest.mark.parametrize(("line", "kept"), [("$door = 'opensesame77';", 1), ("$password = '[REDACTED]';", 2)])
def test_an_answer_that_gives_away_a_secret_is_not_stored(run_review, server, shop, line, kept):
    write_tree(shop, {LOG: "<?php\n$door = 'opensesame77';\n$password = 'hunter2-Zx9';\n"})
    found, answers = findings(claim(exhibit(LOG, line), cwe=[798])), MemoryAnswers()
    done = run_review(
        lambda asked: verdicts(asked, rationale=asked.claims[0]["exhibits"][0]["excerpt"]) if asked.claims else found,
        ON_LOG,
        verifies=True,
        answers=answers,
    )
    assert (len(done.run.discoveries), len(answers), "opensesame77" in repr(answers)) == (1, kept, False)
