"""Short ways to take a runtime test through its steps."""

import json

from django.core.files.base import ContentFile

from findings.models import Unknown
from findings.unknowns.actions.freeze_probes import freeze_probes
from findings.unknowns.actions.record_result import ResultSubmission, record_result
from tests.support.desk import verdict
from tests.support.forms import seen
from verifier.probes.probe import Probe
from verifier.probes.vocabulary import EvidenceClass, ProbeKind, ProbeVerdict

ASSERTION = "A guest can run a command."


def probe(number, kind, **request):
    return Probe(number=number, kind=ProbeKind(kind), observable="It runs.", artifact="The reply.", **request)


BY_HAND = [probe(1, "claim"), probe(2, "must_be_allowed"), probe(3, "must_not_trigger")]
OVER_HTTP = [
    probe(1, "claim", path="/run", reproduced_if="CANARY-1"),
    probe(2, "must_be_allowed", path="/run", headers={"Cookie": "${ADMIN}"}, reproduced_if="CANARY-1"),
]


def open_test(desk):
    """A finding whose verifier asked for a test, and that test."""
    finding = desk.finding(verifications=verdict("needs_runtime_test", missing_preconditions=["Guests are let in."]))
    return finding, finding.unknowns.get()


def freeze(desk, test, probes=BY_HAND, by="tester"):
    freeze_probes(test.pk, by=getattr(desk.cast, by), probes=probes, **seen(test))
    test.refresh_from_db()


def record(desk, test, *outcomes, by="tester", **fields):
    """One outcome for each frozen probe in turn, or the one of a result without probes."""
    digest = Unknown.objects.get(pk=test.pk).probes_digest
    results = list(map(ProbeVerdict, outcomes))
    shown = {"by_hand": dict(enumerate(results, 1))} if digest else {"outcome": results[0]}
    stated = {"environment": "Shop 2.1", "not_checked": "Multisite.", "evidence_class": EvidenceClass.INDEPENDENT}
    record_result(
        test.pk,
        by=getattr(desk.cast, by),
        submission=ResultSubmission(**stated | {"digest": digest} | shown | fields),
        **seen(test),
    )
    test.refresh_from_db()
    return test.results.latest("id")


def runner_output(digest, *outcomes):
    results = [{"probe": number, "outcome": each, "why": "As seen."} for number, each in enumerate(outcomes, 1)]
    return ContentFile(
        json.dumps({"digest": digest, "target": "http://lab.test", "results": results}).encode(), "r.json"
    )
