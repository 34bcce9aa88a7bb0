"""One invalid byte changes how a file is decoded, and no finding."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.findings.importing.test_reformatting import FULL, without_token_hashes
from tests.findings.importing.test_rescans import counts, now
from tests.support.desk import claim, exhibit
from tests.verifier.evidence import place, sink
from verifier.source_text import SourceText

SINK = 'eval("Größe “密码” 🙂 " + x)'
CODE = f'\ufeffcafé = "é"\n{SINK}\nprint("ß")\n'.encode()


@pytest.mark.parametrize("byte", [b"\xe9", b"\x81", b"\xff"])
@pytest.mark.parametrize("quote", [SINK, ""])
def test_a_decision_outlives_an_invalid_byte_in_a_comment_and_its_repair(desk, byte, quote):
    (desk.folder / "a.py").write_bytes(CODE)
    desk.reject(finding := desk.finding(cited := exhibit(quote, 2, path="a.py")))
    for data in (CODE + b"# Ren" + byte + b" wrote it.\n", CODE):
        (desk.folder / "a.py").write_bytes(data)
        assert counts(desk.scan(options=FULL)) == {"unreported": 1}
        assert counts(desk.scan(claim(cited))) == {"known": 1}
        assert now(finding, "state", "flag", "evidence") == ("rejected", "", "anchored" if quote else "located")


@given(st.text(st.characters(codec="utf-8")), st.integers(0x80, 0xFF))
def test_an_invalid_byte_changes_no_other_line_as_it_is_compared(text, byte):
    whole, damaged = (SourceText(f"x{text}\n".encode() + end) for end in (b"#", b"#" + bytes([byte])))
    assert whole.compared_lines[:-1] == damaged.compared_lines[:-1]


@pytest.mark.parametrize(("quote", "status"), [("é\ufffd", "anchored"), ("Ã©ÿ", "anchored"), ("e\ufffd", "absent")])
def test_a_quote_anchors_however_its_tool_read_the_byte(quote, status):
    assert place({"a.py": "f('é".encode() + b"\xff')\n"}, sink(f"f('{quote}')")).status == status


def test_a_finding_whose_line_was_hashed_in_another_decoding_is_known_while_its_file_is_unchanged(desk, monkeypatch):
    (desk.folder / "a.py").write_bytes("eval('é".encode() + b"\xff')\n")
    with monkeypatch.context() as patch, without_token_hashes():
        patch.setattr("verifier.source_text.decode", lambda data: data.decode(errors="replace"))
        desk.reject(finding := desk.finding(cited := exhibit("", 1, path="a.py")))
    assert counts(desk.scan(claim(cited))) == {"known": 1}
    assert now(finding, "state") == ("rejected",)
