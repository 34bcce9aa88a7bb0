"""Breaks one mechanism at a time. The state machine must notice, through that mechanism's own guarantee."""

import pytest
from django.db.models import Q

from findings.access import access_finding
from tests.guarantees.answers import NothingAnsweredWithoutProof
from tests.guarantees.no_lost_work import NoLostWork
from tests.guarantees.proof import NothingGoneWithoutProof
from tests.guarantees.publications import PublicationsStand
from tests.guarantees.secrets import NoSecretKept
from tests.guarantees.seen import PublishedAsSeen
from tests.guarantees.turns import NothingWaitsForNobody
from verifier.evidence_changes import EvidenceChange
from verifier.presence import AbsenceReason

pytestmark = pytest.mark.faults
MOST_PROJECTS = 20


class AnyVersion(int):
    def __ne__(self, other):
        return False


def finding_of_any_version(*arguments, **options):
    access, finding = access_finding(*arguments, **options)
    finding.version = AnyVersion(finding.version)
    return access, finding


# What is replaced, and by what; the guarantee that watches, and what it must say; the features to lean to.
FAULTS = {
    "the account forgets what it skipped": (
        ("verifier.readers.account.Account.status", property(lambda account: account._stated)),
        (NothingGoneWithoutProof, "after a run that is not complete"),
        ["scans"],
    ),
    "whatever a run leaves out is gone": (
        ("verifier.presence.Rescan._reason", lambda *_: AbsenceReason.REMOVED),
        (NothingGoneWithoutProof, "reads as gone"),
        ["scans"],
    ),
    "a decision outlives what fed its sink": (
        ("verifier.evidence_changes._change_upstream", lambda *_: EvidenceChange.NONE),
        (NothingGoneWithoutProof, "is fed otherwise|its build passes"),
        ["scans", "triage"],
    ),
    "another question takes over an answered unknown": (
        ("findings.importing.unknowns._REWORDABLE", Q(pk__gt=0)),
        (NothingAnsweredWithoutProof, "the answer went to another question"),
        ["scans", "unknowns"],
    ),
    "any proof closes any unknown": (
        ("findings.ledger.close_unknowns.why_not_closed_by", lambda *_: ""),
        (NothingAnsweredWithoutProof, "is a test, and done without a result"),
        ["unknowns"],
    ),
    "the digest covers nothing": (
        ("findings.publishing.public_content.PublicContent.digest", "the same"),
        (PublishedAsSeen, "words that the approver did not see"),
        ["publishing", "collisions"],
    ),
    "anybody is the second person": (
        ("findings.publishing.gate.barred_approvers", lambda *_: {}),
        (PublishedAsSeen, "no second person"),
        ["publishing"],
    ),
    "purged text is not masked": (
        ("findings.masking.purged_text.PurgedText.removed_from", lambda _, value: value),
        (PublicationsStand, "a purged secret is public"),
        ["publishing", "secrets"],
    ),
    "a reported secret is masked only from then on": (
        ("findings.importing.project_masking.mask_everywhere", lambda *_, **__: []),
        (NoSecretKept, "is stored in"),
        ["secrets"],
    ),
    "a branch's change passes the build": (
        ("findings.importing.variants.BranchVariants.detect", lambda *_: {}),
        (NothingGoneWithoutProof, "its build passes"),
        ["scans"],
    ),
    "nothing begins a turn": (
        ("findings.inbox.rules.RULES", ()),
        (NothingWaitsForNobody, "in nobody's inbox"),
        ["unknowns"],
    ),
    "no post has a one-time key": (
        ("reviewapp.idempotency.middleware.fingerprint_of", lambda request: None),
        (NoLostWork, "stored twice|answered differently"),
        ["collisions", "triage"],
    ),
    "a decision takes any version": (
        ("findings.triage.locked_finding.access_finding", finding_of_any_version),
        (NoLostWork, "a stale /findings/"),
        ["collisions", "triage"],
    ),
}


@pytest.mark.parametrize(("patch", "expected", "features"), FAULTS.values(), ids=FAULTS)
def test_a_planted_fault_is_found(stage, monkeypatch, patch, expected, features):
    monkeypatch.setattr(*patch)
    stage.guarantees, stage.leaning = [expected[0]], dict.fromkeys(features, 10)
    with pytest.raises(AssertionError, match=expected[1]):
        for seed in range(1, MOST_PROJECTS + 1):
            stage.run(seed)
