from datetime import date

import pytest
from msgspec.structs import replace

from verifier.passes.question import NoAnswer
from verifier.proposals.checks import check_proposal
from verifier.proposals.passes import ProposePass, RatifyPass
from verifier.proposals.values import Passage, ProposalAttempt, ProposalSubject
from verifier.review.options import ReviewPolicy
from verifier.vocabulary import Severity

SUBJECT = ProposalSubject(
    severity=Severity.MEDIUM,
    ceiling=Severity.HIGH,
    version="2.4.0",
    dependency=True,
    today=date(2027, 3, 10),
    latest=dict.fromkeys(Severity, date(2027, 3, 31)),
    passages=(Passage("claim", "the claim", "2.4.0 runs input.\n  Fixed in v2.4.10."),),
)
ANSWER = {
    "citations": [{"passage": "E9", "quote": "runs input.\nFixed"}],
    "severity": "High",
    "deadline": "2027-03-31",
    "fix": "Upgrade.",
    "fix_version": "2.4.10",
}


def proposed(**changes):
    return ProposePass("model-a", ReviewPolicy()).read(ProposalAttempt(SUBJECT), ANSWER | changes)


@pytest.mark.parametrize(
    ("changes", "reasons"),
    [
        ({}, ()),
        ({"severity": "critical"}, ("severity_beyond_evidence",)),
        ({"citations": []}, ("other",)),
        ({"citations": [{"passage": "claim", "quote": "runs as root"}]}, ("other",)),
        ({"citations": [{"passage": "claim", "quote": "in"}]}, ("other",)),
        ({"deadline": "2027-04-01"}, ("other",)),
        ({"deadline": ""}, ("other",)),
        ({"deadline": "2027-03-10"}, ()),
        ({"deadline": "2027-03-09"}, ("other",)),
        ({"fix": ""}, ("other",)),
        ({"fix_version": ">= 2.4.10"}, ()),
        ({"fix_version": "latest"}, ("no_fix_version",)),
        ({"fix_version": "2.4.0"}, ("no_fix_version",)),
        ({"fix_version": "2.4.1"}, ("no_fix_version",)),
    ],
)
def test_code_checks_the_severity_the_quotes_the_deadline_and_the_version(changes, reasons):
    rejection = check_proposal(SUBJECT, proposed(**changes))
    assert (rejection.reasons if rejection else ()) == reasons


def test_a_kev_date_that_has_passed_is_the_only_deadline_allowed():
    past = date(2021, 12, 24)
    listed = replace(SUBJECT, kev_due=past, latest=dict.fromkeys(Severity, past))
    assert check_proposal(listed, proposed(deadline="2021-12-24")) is None
    assert check_proposal(listed, proposed(deadline="2027-03-10")).reasons == ("deadline_against_kev",)


@pytest.mark.parametrize("changes", [{"severity": "dire"}, {"deadline": "soon"}])
def test_an_answer_that_cannot_be_read_is_no_proposal(changes):
    with pytest.raises(NoAnswer):
        proposed(**changes)


@pytest.mark.parametrize(
    ("answer", "reasons"),
    [
        ({"verdict": "Ratify", "reasons": ["none"]}, ()),
        ({"verdict": "reject"}, ("other",)),
        ({"verdict": "ratify", "reasons": ["No fix version", "odd"]}, ("no_fix_version", "other")),
    ],
)
def test_a_rejection_always_has_a_coded_reason_and_a_ratification_has_none(answer, reasons):
    judged = RatifyPass("model-a", ReviewPolicy()).read(ProposalAttempt(SUBJECT, [proposed()]), answer)
    assert (judged.reasons, judged.independence) == (reasons, "same_model")
