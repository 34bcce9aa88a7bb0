import json

import pytest

from verifier.errors import BadInput
from verifier.report import Lines
from verifier.scoring.answers import KeyAnswer
from verifier.scoring.keys import KEY_ANSWERS, KEY_BYTES, read_key
from verifier.vocabulary import Severity

CLEAN = "path,start_line,end_line,severity,finders\napp/a.py,1212,1215,high,3\napp/b.py,,,,\n"
ANSWERS = [KeyAnswer("app/a.py", Lines(1212, 1215), Severity.HIGH, 3), KeyAnswer("app/b.py")]
ROWS = [
    {"path": "app/a.py", "start_line": 1212, "end_line": 1215, "severity": "high", "finders": 3},
    {"path": "app/b.py"},
]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode(),
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        b"Audit key,,\n\nPath,Start Line,End Line,Severity,Finders\n"
        b'.\\app\\a.py,"1,212",1215.0,High,3\n,,\napp/b.py,-,N/A\n',
        b"file,lines,risk,found by\napp/a.py,1212-1215,HIGH,ann; bo; cy\napp/b.py\n",
        b"path,severity,finders\napp/a.py:1212-1215,high,3\napp/b.py,,0\n",
        json.dumps(ROWS).encode(),
        json.dumps({"answers": [ROWS[0] | {"start_line": "1212"}, ROWS[1] | {"severity": None}]}).encode("utf-16"),
    ],
)
def test_a_key_reads_the_same_however_it_was_saved(saved):
    assert read_key("key.csv", saved) == ANSWERS


def test_expected_results_in_owasps_layout_keep_their_safe_cases():
    saved = b"# test name, category, real vulnerability, cwe, version: 9\nCase1,sqli,true,89\nCase2,xss,FALSE,79\n"
    assert read_key("expected.csv", saved) == [
        KeyAnswer("Case1", cwe=(89,), title="sqli", by_name=True),
        KeyAnswer("Case2", cwe=(79,), title="xss", safe=True, by_name=True),
    ]


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("", "holds no answers"),
        ("[]", "holds no answers"),
        ("path,severity\n", "holds no answers"),
        ("who,what\na,b\n", "names the column 'path'"),
        ("path,severity\na.py,high\n,low\n", "line 3: it names no file"),
        ("path,severity\na.py,spicy\n", "line 2: 'spicy' is no severity"),
        ("path,start_line\na.py,1.5\n", "'1.5' is no line number"),
        ("path,start_line\na.py,-4\n", "'-4' is no line number"),
        ("path,start_line,end_line\na.py,9,4\n", "ends on line 4, before it starts on line 9"),
        ("path,finders\na.py,-1\n", "'-1' is no number of finders"),
        ("path,cwe\na.py,injection\n", "'injection' is no CWE"),
        ("path,start_line\na.py,1,212\n", "more cells than the header"),
        ('[{"path": "a.py"}, 4]', "row 2: it must be an object"),
        ('[{"path": "a.py"', "cut off"),
        ('{"tool": "x"}', "is no key"),
    ],
)
def test_one_unreadable_row_refuses_the_key_and_says_why(saved, message):
    with pytest.raises(BadInput, match=message):
        read_key("key.csv", saved.encode())


def test_a_key_past_a_limit_is_refused():
    with pytest.raises(BadInput, match="limit of 10 MB"):
        read_key("key.csv", b" " * (KEY_BYTES + 1))
    with pytest.raises(BadInput, match="the limit is 50,000"):
        read_key("key.csv", b"path\n" + b"a.py\n" * (KEY_ANSWERS + 1))


def test_a_spreadsheets_total_is_no_answer():
    assert [answer.path for answer in read_key("key.csv", b"path,finders\na.py,2\nTotal,2\n")] == ["a.py"]
