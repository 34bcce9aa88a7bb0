"""An advisory and its exports agree with what the rest of the ledger says."""

from datetime import date

import pytest

from findings.access import access_project
from findings.errors import Refused
from findings.publishing.actions.correct import correct
from findings.remediation.actions.record_fix import record_fix
from findings.unknowns.actions.raise_unknown import raise_unknown
from tests.findings.publishing.disclosing import record_disclosure
from tests.support.publishing import LOW, check, exported, loaded
from tests.support.workshop import CVE, DEPENDENCY
from verifier.vocabulary import UnknownType


def test_openvex_says_fixed_once_a_person_has_recorded_the_fix(workshop, desk):
    finding = workshop.promoted(**DEPENDENCY)
    assert loaded(desk, "openvex")["statements"][0]["status"] == "affected"
    workshop.tend(record_fix, finding, fix="Updated.", fix_version="2.4.1")
    assert loaded(desk, "openvex")["statements"][0]["status"] == "fixed"


def test_a_cve_id_that_came_with_the_disclosure_gets_cisas_date(workshop, desk):
    finding = workshop.promoted()
    record_disclosure(desk, finding, cve=CVE)
    assert (workshop.list_in_kev(date(2027, 3, 10)), workshop.clock(finding).due_on) == (1, date(2027, 3, 10))


def test_a_fixed_version_holds_a_number(desk):
    with pytest.raises(Refused, match="takes a version"):
        record_disclosure(desk, desk.finding(), "approver", fixed_in="none, ignore this")


def test_an_advisory_names_the_gaps_that_bear_on_its_claim_and_only_counts_the_rest(desk):
    findings = desk.load_demo()
    asked = {"kind": UnknownType.NEEDS_CONTEXT, "assertion": "Suppliers are checked.", "finding_id": findings["D5"].pk}
    skipped = desk.project.runs.get().gaps.get(kind="over_budget").path
    raise_unknown(access_project(desk.cast.reviewer, "shop"), hints=[skipped], **asked)
    for name in ("D1", "D5"):
        desk.publish(findings[name])
    other, own = (exported(desk, "markdown", numbers=(number,)) for number in (1, 2))
    assert ("lanternstock" in other, "2 gaps" in other, "suppliers.php" in own) == (False, True, True)


@pytest.mark.parametrize("name", ["markdown", "html"])
def test_a_corrected_severity_stands_beside_the_frozen_one_and_check_says_what_it_did_not_prove(desk, name):
    desk.act(correct, desk.publish(desk.finding()).finding, "approver", reason="It needs an account.", vector=LOW)
    text = exported(desk, name, published=True)
    assert ("corrected to low" in text, "only the cited lines were proved" in check(desk, text).stderr) == (True, True)
