import dataclasses

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from findings.errors import Refused
from findings.models.advisories import Disclosure
from findings.publishing.exports import as_cve, as_osv
from findings.publishing.exports.selection import ExportSelection
from findings.publishing.version_order import compare_versions
from tests.findings.publishing.disclosing import record_disclosure
from tests.support.publishing import edit

EXAMINED = {"type": "npm", "name": "runner", "version": "1.2.0"}


@pytest.mark.parametrize(
    ("one", "other", "order"),
    [
        ("1.0.0", "1.2.0", -1),
        ("1.10", "1.9", 1),
        ("v2.0.0", "2", 0),
        ("1.2.0-rc.1", "1.2.0", -1),
        ("1.2.0-beta.10", "1.2.0b9", 1),
        ("1.0.0.RELEASE", "1.2.0-jre", -1),
        ("1.2.0-jre", "1.2.0-jre", 0),
        ("1.1.1a", "1.1.1", None),
        ("1.0.0-1", "1.0.0", None),
        ("1.0.5, 1.2.1", "1.2.0", None),
        ("1234abc", "9876def", None),
        ("", "1.0", None),
    ],
)
def test_only_a_certain_order_counts(one, other, order):
    assert (compare_versions(one, other), compare_versions(other, one)) == (order, order and -order)


@given(st.lists(st.sampled_from([*"01.-+abV \u017f\u0131", "rc", "beta", "9" * 30]), max_size=8).map("".join))
def test_no_suffix_breaks_the_comparison(suffix):
    assert compare_versions(f"1.0{suffix}", "1.0") in (-1, 0, 1, None)


@pytest.mark.parametrize(
    ("first", "last", "refused"), [("5.0", "1.0", True), ("1.9", "1.10", False), ("2.0.0", "2", False)]
)
def test_the_first_affected_version_cannot_follow_the_one_examined(desk, first, last, refused):
    finding = desk.finding()
    if refused:
        with pytest.raises(Refused, match="is later than"):
            edit(desk, finding, first_version=first, last_version=last)
    else:
        assert "version" in edit(desk, finding, first_version=first, last_version=last).summary


def test_a_fix_must_follow_the_flaw_in_the_disclosure_the_editor_and_an_amendment(desk):
    finding = desk.finding(component=EXAMINED)
    for version in ("1.0.0", "1.2.0"):
        with pytest.raises(Refused, match=f"fixed in {version}, because the advisory says that 1.2.0 is affected"):
            record_disclosure(desk, finding, fixed_in=version)
    record_disclosure(desk, finding, fixed_in="1.2.1")
    for versions in ({"last_version": "1.3"}, {"first_version": "1.3", "last_version": ""}):
        with pytest.raises(Refused, match=r"1\.3 is affected"):
            edit(desk, finding, **versions)
    desk.publish(finding)
    with pytest.raises(Refused, match="cannot be fixed in"):
        record_disclosure(desk, finding, "approver", fixed_in="1.1")


def test_a_stored_backwards_range_is_neither_published_nor_exported(desk):
    finding = desk.finding(component=EXAMINED)
    Disclosure.objects.create(finding=finding, fixed_in="1.0.0")
    with pytest.raises(Refused, match="cannot be fixed in"):
        desk.publish(finding)
    (entry,) = ExportSelection(desk.project).entries()
    for first, events in {"": None, "2.0": None, "0": [{"introduced": "0"}]}.items():
        advisory = replace(entry.advisory, first_version=first)
        stored = dataclasses.replace(entry, content=replace(entry.content, advisory=advisory))
        assert as_osv._affected(stored).get("ranges") == (events and [{"type": "ECOSYSTEM", "events": events}])
        (version,) = as_cve._affected(stored)["versions"]
        assert (version["version"], "lessThan" in version) == ("0" if events else "1.2.0", False)
