import json
from datetime import date

import pytest

from verifier.errors import BadInput
from verifier.kev import MAX_BYTES, read_catalogue

DUE = {"CVE-2026-0001": date(2026, 9, 15), "CVE-2026-0002": date(2026, 1, 2)}


def csv(first, second, mark=","):
    rows = [("cveID", "dateAdded", "dueDate"), ("CVE-2026-0001", "x", first), ("cve-2026-0002", "x", second)]
    return "\r\n".join(mark.join(row) for row in rows)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_json_file_gives_its_version_and_due_dates(encoding):
    listed = [{"cveID": cve, "dueDate": str(day)} for cve, day in DUE.items()]
    text = json.dumps({"catalogVersion": "2026.09.01", "vulnerabilities": listed})
    assert read_catalogue("kev.json", text.encode(encoding)) == ("2026.09.01", DUE)


@pytest.mark.parametrize(
    "text",
    [
        csv("2026-09-15", "2026-01-02"),
        csv("9/15/2026", "1/2/2026"),
        csv("9/15/26", "1/2/26"),
        csv("15/09/2026", "02/01/2026"),
        csv("15.09.2026", "02.01.2026", ";"),
    ],
)
def test_the_csv_file_reads_the_same_after_a_spreadsheet_rewrote_its_dates(text):
    assert read_catalogue("kev.csv", text.encode()).due == DUE


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ('{"runs": []}', "lists no vulnerability"),
        ('{"vulnerabilities": [{"cveID": "CVE-2026-0001", "dueDate": "2026', "cut off"),
        ('{"vulnerabilities": [{"dueDate": "2026-01-02"}]}', "entry 1: “” is no CVE id"),
        ("<html>Access denied</html>", "no header row"),
        (csv("2026-09-15", "2026-02-30"), "line 3: the due date “2026-02-30”"),
        (csv("3/4/2026", "1/2/2026"), "day or month first"),
        (csv("9/15/2026", "15/9/2026"), "line 2"),
    ],
)
def test_a_file_that_cannot_be_read_whole_is_refused_with_the_place(text, message):
    with pytest.raises(BadInput, match=message):
        read_catalogue("kev", text.encode())


def test_a_file_past_the_limit_is_refused():
    with pytest.raises(BadInput, match="over the limit of 32 MB"):
        read_catalogue("kev", b" " * (MAX_BYTES + 1))
