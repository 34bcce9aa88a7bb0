import hashlib

import pytest
from msgspec.structs import replace

from verifier.probes.freezing import freezing_faults, probes_digest
from verifier.probes.probe import Probe
from verifier.probes.vocabulary import ProbeKind

CLAIM = Probe(number=1, observable="o", artifact="a", path="/", reproduced_if="CANARY", headers={"A": "1", "B": "2"})
TWIN = Probe(number=2, kind=ProbeKind.MUST_BE_ALLOWED, observable="o", artifact="a")


def test_the_claim_and_one_manual_twin_can_be_frozen():
    assert freezing_faults([CLAIM, TWIN]) == []


@pytest.mark.parametrize(
    ("probes", "cause"),
    [
        ([], "No probe tests the claim"),
        ([TWIN], "No probe tests the claim"),
        ([CLAIM], "At least half"),
        ([CLAIM, TWIN, replace(CLAIM, number=3)], "Add 1 more"),
        ([CLAIM, replace(TWIN, number=1)], "the number 1"),
        ([CLAIM, replace(TWIN, observable=" ")], "Probe 2 states no observable outcome"),
        ([CLAIM, replace(TWIN, artifact="")], "Probe 2 names no artifact"),
        ([CLAIM, replace(TWIN, body="a=1")], "no path"),
        ([replace(CLAIM, reproduced_if=""), TWIN], "no marker"),
        ([replace(CLAIM, path="/?q=CANARY"), TWIN], "carries its own marker"),
    ],
)
def test_an_unfit_set_names_its_fault(probes, cause):
    (fault,) = freezing_faults(probes)
    assert cause in fault


def test_the_digests_form_is_fixed():
    form = b'[{"artifact":"a","kind":"must_be_allowed","manual":true,"observable":"o","probe":2}]'
    assert probes_digest([TWIN]) == hashlib.sha256(form).hexdigest()


def test_order_does_not_change_the_digest():
    assert probes_digest([CLAIM, TWIN]) == probes_digest([TWIN, replace(CLAIM, headers={"B": "2", "A": "1"})])


@pytest.mark.parametrize("field", Probe.__struct_fields__)
def test_every_field_changes_the_digest(field):
    other = {"number": 9, "kind": ProbeKind.EDGE, "headers": {"A": "9"}, "held_if": ("no",)}.get(field, "OTHER")
    assert probes_digest([replace(CLAIM, **{field: other})]) != probes_digest([CLAIM])


def test_a_variables_name_is_not_the_marker_but_its_value_can_be():
    assert freezing_faults([replace(CLAIM, path="/${CANARY_PATH}"), TWIN]) == []
    assert len(freezing_faults([replace(CLAIM, path="/${M}", reproduced_if="${M}"), TWIN])) == 1
