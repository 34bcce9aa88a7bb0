import codecs
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from verifier.readers.document import Document
from verifier.text import decode

WESTERN = [
    "",
    "#\n",
    "é",
    "<?php\n// Café “naïve” – 5 €\necho $größe;\n",
    "/" + "*" * 300 + "/\n// © Zoë\n",
    "# -*- coding: latin-1 -*-\nname = 'Müller'\n",
    "x = 1\n" * 5000 + "# It’s the only such character.\n",
]
OTHER = ["// 密码を確認する\n", "# Проверка пароля\n", "μs = '🙆🏼\u200d♂️'\n", "a\0b\n"]
MARKS = {
    "utf-8": codecs.BOM_UTF8,
    "utf-16-le": codecs.BOM_UTF16_LE,
    "utf-16-be": codecs.BOM_UTF16_BE,
    "utf-32-le": codecs.BOM_UTF32_LE,
    "utf-32-be": codecs.BOM_UTF32_BE,
}


def reports(title):
    run = {"format": "proofdesk-run/1", "tool": {"name": "audit"}, "discoveries": [{"title": title}]}
    return [json.dumps(run, ensure_ascii=False), f"Title;File;Severity\r\n{title};a.php;high\r\n"]


WESTERN_REPORTS = [*reports("SQL injection"), *reports("Größe is “unchecked” in café.php – 5 €")]
OTHER_REPORTS = [*reports("SQL 注入の可能性"), *reports("Внедрение SQL 🔥")]


@pytest.mark.parametrize("text", WESTERN + OTHER, ids=lambda text: text[:20])
def test_a_file_in_utf8_or_with_a_byte_order_mark_gives_its_text(text):
    assert decode(text.encode()) == text
    assert {decode(mark + text.encode(encoding)) for encoding, mark in MARKS.items()} == {text}


@pytest.mark.parametrize("text", WESTERN, ids=lambda text: text[:20])
def test_a_file_in_windows_1252_gives_its_text(text):
    assert decode(text.encode("cp1252")) == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\ufeff")))
def test_source_in_utf8_is_never_taken_for_another_encoding(text):
    assert decode(text.encode()) == text


@given(st.text(st.characters(codec="utf-8")))
def test_a_report_in_utf8_is_never_taken_for_another_encoding(title):
    for text in reports(title):
        assert Document("report", text.encode()).data == text.encode()


@given(st.text(st.characters(codec="cp1252")))
def test_source_in_windows_1252_is_never_taken_for_latin_1(text):
    assert decode(f"# é {text}".encode("cp1252")) == f"# é {text}"


@given(st.binary(), st.booleans())
def test_any_bytes_give_text_that_can_be_encoded(data, unmarked_utf16):
    decode(data, unmarked_utf16=unmarked_utf16).encode()


@pytest.mark.parametrize("text", WESTERN_REPORTS + OTHER_REPORTS)
def test_a_report_may_also_be_utf16_with_no_mark(text):
    saved = [mark + text.encode(encoding) for encoding, mark in MARKS.items()]
    saved += [text.encode(encoding) for encoding in ("utf-8", "utf-16-le", "utf-16-be")]
    assert {Document("report", data).data for data in saved} == {text.encode()}


@pytest.mark.parametrize("text", WESTERN_REPORTS)
@pytest.mark.parametrize("padding", ["", "\n"])  # Only an even number of bytes could be UTF-16.
def test_a_report_in_windows_1252_is_not_taken_for_utf16(text, padding):
    assert Document("report", (text + padding).encode("cp1252")).data == (text + padding).encode()
