import pytest

from verifier.cve_ids import is_cve_id
from verifier.readers import loose


@pytest.mark.parametrize("digits", [4, 10, 11, 19])
def test_an_id_ends_in_four_to_nineteen_digits_and_is_read_whole(digits):
    cve = "CVE-2026-" + "7" * digits
    assert is_cve_id(cve)
    assert loose.cve(f"Fixes {cve.lower()}.") == cve


@pytest.mark.parametrize("text", ["CVE-2026-777", "CVE-2026-" + "7" * 20, "CVE-26-7777", "CVE-2026-٧٧٧٧", ""])
def test_anything_else_is_no_id_and_is_not_cut_to_fit(text):
    assert not is_cve_id(text)
    assert loose.cve(text) == ""


@pytest.mark.parametrize("text", ["cve-2026-7777", "CVE-2026-7777\n", "See CVE-2026-7777"])
def test_a_text_that_only_holds_an_id_is_not_one(text):
    assert not is_cve_id(text)
    assert loose.cve(text) == "CVE-2026-7777"
