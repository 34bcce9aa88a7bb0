import pytest

from tests.verifier.evidence import check, claim
from verifier.report import Opinion, VerificationPass
from verifier.verification import PassRefused, accept_verdicts, independence
from verifier.vocabulary import Severity, Verdict

CLAIMED = {"1": Severity.MEDIUM, "2": Severity.MEDIUM}


def answer(*refs, verdict=Verdict.SUPPORTED, severity=None, **more):
    opinions = tuple(Opinion(discovery=ref, verdict=verdict, severity=severity) for ref in refs)
    return VerificationPass(name="sceptic", opinions=opinions, **more)


@pytest.mark.parametrize(
    ("refs", "fault"), [("123", r"nobody made \(3\)"), ("1", r"skips a claim \(2\)"), ("122", r"repeats a claim \(2\)")]
)
def test_a_pass_that_adds_skips_or_repeats_is_refused_whole(refs, fault):
    with pytest.raises(PassRefused, match=fault):
        accept_verdicts(answer(*refs), CLAIMED, "")


def test_a_pass_answers_only_for_what_it_was_asked():
    assert [each.discovery for each in accept_verdicts(answer("2", asked=("2",)), CLAIMED, "")] == ["2"]
    with pytest.raises(PassRefused):
        accept_verdicts(answer("1", "2", asked=("2",)), CLAIMED, "")


@pytest.mark.parametrize(
    ("asked", "kept"), [("high", ("medium", "high")), ("medium", ("medium", None)), ("low", ("low", None))]
)
def test_a_severity_above_the_claims_is_capped_and_recorded(asked, kept):
    first, _ = accept_verdicts(answer("1", "2", severity=Severity(asked)), CLAIMED, "")
    assert (first.severity, first.attempted_severity) == kept


def test_a_refused_pass_leaves_the_claims_filed_with_a_warning():
    checked = check(None, claim(id="1"), verifications=(answer("1", "9"),))
    assert [finding.verifications for finding in checked.findings] == [()]
    assert "refused whole" in checked.run.warnings[0]


def test_a_verdict_that_needs_a_test_opens_an_unknown_for_a_tester():
    (unknown,) = check(
        None, claim(id="1"), verifications=(answer("1", verdict=Verdict.NEEDS_RUNTIME_TEST),)
    ).run.unknowns
    assert (unknown.type, unknown.consumer, unknown.discovery) == ("needs_runtime_test", "tester", "1")


@pytest.mark.parametrize(
    ("author", "verifier", "relation"),
    [
        ("vendor/model-a", "Vendor/Model-A", "same_model"),
        ("gpt-4o", "openai/gpt-4o-2024-08-06", "same_model"),
        ("deepseek/deepseek-r1", "deepseek/deepseek-r1:free", "same_model"),
        ("claude-3-haiku-20240307", "us.anthropic.claude-3-haiku-20240307-v1:0", "same_model"),
        ("qwen3:8b", "qwen3:32b", "same_family"),
        ("vendor/model-a", "vendor/model-b", "same_family"),
        ("openai/claude-3-haiku", "openai/gpt-4o", "other_family"),
        ("vendor/model-a", "other/model-b", "other_family"),
        ("mine", "gpt-4o", "unknown"),
        ("", "gpt-4o", "unknown"),
    ],
)
def test_independence_is_read_from_the_models_names(author, verifier, relation):
    assert independence(author, verifier) == relation
