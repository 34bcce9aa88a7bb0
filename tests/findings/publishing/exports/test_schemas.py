"""Each export against its official schema, over findings in every state."""

import json
from importlib.resources import files

import jsonschema
import pytest
from django.utils import timezone

from findings.errors import Refused
from findings.publishing.actions.correct import correct
from findings.publishing.actions.retract import retract
from findings.triage.actions.dispute import dispute
from findings.triage.actions.promote import promote
from findings.triage.actions.reject import reject
from tests.findings.publishing.disclosing import record_disclosure
from tests.support.desk import claim, exhibit
from tests.support.public_data import ROOT, needs_public_data
from tests.support.publishing import ALONE, LOW, edit, loaded
from verifier.vocabulary import FailedGate

V4 = "CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N/E:P/U:Red"
LODASH = {"type": "npm", "name": "lodash", "version": "4.17.20"}


def validate(schema_file, *documents):
    schema = json.loads(schema_file.read_text())
    validator = jsonschema.validators.validator_for(schema)(schema, format_checker=jsonschema.FormatChecker())
    assert documents
    for document in documents:
        validator.validate(document)


@pytest.fixture
def varied(desk):
    demo = desk.load_demo()
    edit(desk, demo["D1"], title="T" * 300, summary="Long. " * 2000, first_version="0", credit="A tester", fix="Check.")
    desk.publish(demo["D1"])
    desk.act(correct, demo["D1"], "approver", reason="It needs an account.", vector=LOW)
    record_disclosure(desk, demo["D1"], "approver", sent_on=timezone.localdate(), fixed_in="2.1.1", cve="CVE-2026-0001")
    desk.reject(demo["D4"])
    first, second = desk.many(2, cve="CVE-2026-0002", component=LODASH, cwe=[79, 999999])
    desk.act(promote, first, vector=V4)
    desk.approve(first, waivers=ALONE)
    desk.publish(second, waivers=ALONE)
    desk.act(retract, second, "approver", reason="It is test code.")
    desk.scan({"title": "No place"}, claim(exhibit("x", 0, path="a b/ü#.php")), scope="odd", source=False)
    return desk


@needs_public_data
def test_sarif_osv_and_openvex_are_valid(varied):
    for chosen in ({}, {"published": True}, {"public": True}):
        validate(ROOT / "schemas/sarif-schema-2.1.0.json", loaded(varied, "sarif", **chosen))
        validate(ROOT / "schemas/osv-schema.json", *loaded(varied, "osv", **chosen))
        validate(ROOT / "schemas/openvex_json_schema.json", loaded(varied, "openvex", **chosen))


def test_draft_cve_records_are_valid_and_say_what_they_are(varied):
    validate(files("cvelib") / "schemas/CVE_JSON_bundled_5.1.1.json", *loaded(varied, "cve"))
    record = loaded(varied, "cve", numbers=(1,))
    cna = record["containers"]["cna"]
    assert record["cveMetadata"]["cveId"] == "CVE-2026-0001"
    assert cna["affected"][0]["versions"] == [
        {"version": "0", "lessThan": "2.1.1", "status": "affected", "versionType": "custom"}
    ]
    assert cna["metrics"][0]["cvssV3_1"]["baseScore"] == 3.1
    assert cna["descriptions"][0]["value"].startswith("Correction 1")
    assert "draft" in cna["x_draft"]["note"]
    assert loaded(varied, "cve", numbers=(3,))["cveMetadata"]["state"] == "REJECTED"


def test_osv_names_a_package_only_in_an_ecosystem_that_it_has_and_withdraws_what_was_retracted(varied):
    records = {each["id"]: each for each in loaded(varied, "osv", published=True)}
    assert list(records) == ["x_SHOP-2", "x_SHOP-3", "x_SHOP-1"]  # Critical, high, and corrected to low.
    assert "package" not in records["x_SHOP-1"]["affected"][0]
    assert records["x_SHOP-1"]["severity"] == [{"type": "CVSS_V3", "score": LOW}]
    assert records["x_SHOP-2"]["affected"][0]["package"] == {"ecosystem": "npm", "name": "lodash"}
    assert ["withdrawn" in each for each in records.values()] == [False, True, False]
    everything = [each["database_specific"] for each in loaded(varied, "osv")]
    assert {(each["state"], each["draft"]) for each in everything} == {
        ("published", False),
        ("retracted", False),
        ("open", True),
    }


def test_openvex_states_only_what_people_decided(desk):
    undecided, unreachable, duplicate, real, disputed = findings = desk.many(5, component=LODASH)
    for number, finding in enumerate(findings):
        record_disclosure(desk, finding, cve=f"CVE-2026-000{number}")
    with pytest.raises(Refused, match="no empty document"):
        loaded(desk, "openvex")
    desk.act(reject, unreachable, gate=FailedGate.REACHABILITY, reason="Never called.")
    desk.act(reject, duplicate, gate=FailedGate.DUPLICATE, reason="Filed twice.")
    desk.promote(real)
    desk.act(dispute, disputed, "tester", reason="Is it?")
    statements = loaded(desk, "openvex")["statements"]
    assert [each["status"] for each in statements] == ["not_affected", "affected", "under_investigation"]
    assert statements[0]["justification"] == "vulnerable_code_not_in_execute_path"
    assert statements[0]["impact_statement"] == "Rejected: reachability."
    assert statements[0]["products"] == [
        {"@id": "pkg:generic/shop", "subcomponents": [{"@id": "pkg:npm/lodash@4.17.20"}]}
    ]
    assert not any(f"/{undecided.pk}/" in each["@id"] for each in statements)
