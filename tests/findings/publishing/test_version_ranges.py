import pytest

from findings.publishing.advisory_text import AdvisoryText
from findings.publishing.version_ranges import affected_versions, first_versions, fixed_versions


@pytest.mark.parametrize(
    ("first", "examined", "fixed", "ranges"),
    [
        (">= 1.0.0", "2.3.0", "1.9.4, 2.3.1", [("1.0.0", "1.9.4", ""), ("2.0.0", "2.3.1", "")]),
        ("0", "5.2.0", "5.4.1 and 5.2.4", [("0", "5.2.4", ""), ("5.3.0", "5.4.1", "")]),
        ("1.4; 2.1", "", "1.9.4, 2.3.1", [("1.4", "1.9.4", ""), ("2.1", "2.3.1", "")]),
        ("1.4, 2.1", "2.3", "1.9.4", [("1.4", "1.9.4", ""), ("2.1", "", "2.3")]),
        ("1.0 and later", "1.2", "1.9.4, 2.0.0", [("1.0", "1.9.4", "")]),
        ("", "2.3.0", "1.9.4, 2.3.1", [("2.3.0", "2.3.1", "")]),
        ("", "1.9.0", "1.9.4, 2.3.1", [("1.9.0", "1.9.4", ""), ("2.0.0", "2.3.1", "")]),
        ("12ab34c", "", "98fe76d", [("12ab34c", "98fe76d", "")]),
        ("1.0", "1.9.5", "1.9.4, 2.3.1", [("1.0", "", "1.9.5")]),
        ("most of them", "1.2", "the next 2", []),
    ],
)
def test_each_branch_gets_its_range(first, examined, fixed, ranges):
    wording = AdvisoryText(title="", first_version=first, last_version=examined)
    assert affected_versions(wording, fixed).ranges == ranges


@pytest.mark.parametrize("text", ["soon", "2.x", "< 2.0", ">= 1.0, < 2.0", "1.0 - 2.0", "1.0.0-2.0.0", "1,2", "^1.2"])
def test_what_is_no_list_of_versions_is_not_read_as_one(text):
    assert (first_versions(text), fixed_versions(text)) == ([], [])


def test_one_branch_has_one_fix():
    assert (fixed_versions("1.9.4, 1.9.6"), fixed_versions("1.10.1, 1.9.4")) == ([], ["1.9.4", "1.10.1"])
