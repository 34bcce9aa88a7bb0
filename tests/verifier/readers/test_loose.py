import pytest

from verifier.readers import loose
from verifier.report import Lines


@pytest.mark.parametrize(
    "typed",
    [
        "high",
        "HIGH",
        " High. ",
        "**High**",
        "ｈｉｇｈ",
        "error",
        7,
        "8.9",
        "７．５",
        "7,5",
        "7.5/10",
        "7.5 (High)",
        "High (7.5)",
        "High: 7.5",
        "2 - High",
        "CVSS 7.5",
    ],
)
def test_a_severity_is_read_as_people_and_models_type_it(typed):
    assert loose.severity(typed) == "high"


@pytest.mark.parametrize(
    "typed",
    [
        None,
        True,
        "",
        "dire",
        -1,
        10.1,
        "nan",
        ["high"],
        {},
        "7.5/100",
        "-7,5",
        "Low 7 High",
        "P1",
        "CVSS:3.1/AV:N/AC:L",
    ],
)
def test_anything_else_is_no_severity(typed):
    assert loose.severity(typed) is None


@pytest.mark.parametrize("typed", [79, 79.0, "79", "CWE-79: Cross-site scripting", ["external/cwe/cwe-079", "cwe 79"]])
def test_a_cwe_is_read_in_any_spelling(typed):
    assert loose.cwes(typed) == (79,)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("a.py", ("a.py", None)),
        ("`a.py:12`", ("a.py", Lines(12, 12))),
        ("a.py:12:4", ("a.py", Lines(12, 12))),
        ("a.py#L12-L15", ("a.py", Lines(12, 15))),
        ("C:\\src\\a.py:3", ("C:/src/a.py", Lines(3, 3))),
    ],
)
def test_a_citation_is_a_path_and_perhaps_lines(typed, expected):
    assert loose.citation(typed) == expected


def test_lines_always_fit_the_ledgers_columns():
    assert loose.lines(5, 2) == Lines(5, 5)
    assert loose.lines(1, 10**30) == Lines(1, 2**31 - 1)
    assert loose.lines("9" * 5000) is None
