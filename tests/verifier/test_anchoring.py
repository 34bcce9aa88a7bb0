import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.verifier.evidence import numbered, place, sink
from verifier import limits
from verifier.anchoring import anchor
from verifier.report import Lines, Span
from verifier.source_text import SourceText

FILES = {"a.py": numbered(1300, at={5: "once()", 40: "exit;", 50: "exit;", 1212: "exit;"}), "b.py": "elsewhere()\n"}
FORTY = numbered(100, at={}).partition("step_60()\n")[2]


@pytest.mark.parametrize(
    ("exhibit", "status", "lines", "rule"),
    [
        (sink("once()", 5, "missing.py"), "no_file", None, None),
        (sink("once()", 5, "../a.py"), "no_file", None, None),
        (sink("once()", 5, sha256="0" * 64), "changed", None, None),
        (sink("", 1300), "located", (1300, 1300), None),
        (sink(""), "located", None, None),
        (sink(" \n", 7), "located", (7, 7), None),
        (sink("", span=Span(9, 10)), "located", (2, 3), None),
        (sink(FORTY), "anchored", (61, 100), "only_match"),
        (sink(FORTY + "step_101()"), "too_wide", None, None),
        (sink("x" * 4001), "too_wide", None, None),
        (sink("x" * 4000), "absent", None, None),
        (sink("", 1301), "absent", None, None),
        (sink("once( )", 5), "edited", (5, 5), "only_match"),
        (sink("ONCE()", 5), "absent", None, None),
        (sink("once()\n\nstep_6()", 5), "edited", (5, 6), "only_match"),
        (sink("\r\n  once()\t\r\n step_6() \r\n\r\n", 900), "anchored", (5, 6), "only_match"),
        (sink("exit;", 40, end=50), "anchored", (40, 40), "claimed_line"),
        (sink("exit;", 45, end=55), "anchored", (50, 50), "overlap"),
        (sink("exit;", 212), "anchored", (1212, 1212), "dropped_digits"),
        (sink("exit;", 39, end=55), "ambiguous", None, None),
        (sink("exit;", 41), "ambiguous", None, None),
        (sink("exit;", 5000), "ambiguous", None, None),
        (sink("exit;"), "ambiguous", None, None),
    ],
)
def test_each_situation_gets_its_status(exhibit, status, lines, rule):
    placed = place(FILES, exhibit)
    assert (placed.status, placed.lines, placed.rule) == (status, lines, rule)


def test_dropped_digits_that_fit_two_places_pick_neither():
    files = {"a.py": numbered(2300, at={1212: "exit;", 2212: "exit;"})}
    assert place(files, sink("exit;", 212)).status == "ambiguous"


def test_without_source_a_quote_is_unchecked_and_kept_storable():
    placed = place(None, sink("a\0b\ud800", 5))
    assert (placed.status, placed.text, placed.excerpt.text) == ("no_source", "", "a\u2400b\ufffd")


@pytest.mark.parametrize(("extra", "status"), [(0, "anchored"), (1, "no_source")])
def test_a_file_over_ten_megabytes_is_hashed_but_not_searched(extra, status):
    placed = place({"a.py": b"once()\n".ljust(limits.SEARCHED_FILE_BYTES + extra, b"x")}, sink("once()"))
    assert (placed.status, len(placed.sha256)) == (status, 64)


def test_the_excerpt_is_the_sources_own_text_with_three_lines_around():
    excerpt = place({"a.py": numbered(9, at={5: "    once()  # why"})}, sink("once()")).excerpt
    assert (excerpt.before, excerpt.text) == ("step_2()\nstep_3()\nstep_4()\n", "    once()  # why")
    assert excerpt.after == "step_6()\nstep_7()\nstep_8()\n"


def test_a_quote_far_into_a_minified_line_is_in_its_excerpt():
    text = place({"a.py": "a=1;" * 9000 + "eval(x);" + "b=2;" * 9000}, sink("eval(x)")).text
    assert "eval(x)" in text and len(text) == 4000


@pytest.mark.parametrize(
    ("exhibit", "hint"),
    [
        (sink("elsewhere()"), "The quote stands in another file: b.py, line 1."),
        (sink("once(1)"), "The closest text is on line 5: once()"),
        (sink("", 1301), "The file has 1,300 lines."),
        (sink("x", path="lib/B.py"), "The source has a file of that name at b.py."),
        (sink("exit;"), "The quote stands 3 times, at 40, 50, 1212; the claimed lines pick none."),
    ],
)
def test_a_refusal_comes_with_a_hint(exhibit, hint):
    assert place(FILES, exhibit).hint == hint


@given(
    st.lists(st.text("ab; \t\f\v\x1c\x85\u2028\u2029\0é€", max_size=4).map("x{}".format), min_size=1, max_size=12),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"]),
    st.data(),
)
def test_a_quote_cut_from_any_file_is_never_misplaced(lines, file_ending, quote_ending, encoding, data):
    lines = [line.encode(encoding, "ignore").decode(encoding) for line in lines]
    source = SourceText(file_ending.join(lines).encode(encoding))
    start = data.draw(st.integers(1, len(lines)))
    end = data.draw(st.integers(start, len(lines)))
    quote = quote_ending.join(lines[start - 1 : end])
    assert anchor(source, quote, Lines(start, end)).lines == (start, end)

    def bare(some):
        return "\n".join(line.strip(" \t") for line in some)

    found = anchor(source, quote, data.draw(st.none() | st.integers(1, 20).map(lambda n: Lines(n, n))))
    if found.lines:
        assert bare(lines[start - 1 : end]) in bare(lines[found.lines.start - 1 : found.lines.end])
    else:
        assert found.status == "ambiguous" and (start, end) in found.candidates


@given(st.binary(max_size=60), st.text(max_size=3))
def test_any_bytes_give_an_excerpt_that_can_be_stored(data, quote):
    excerpt = place({"a.py": data}, sink(quote, 1)).excerpt
    assert excerpt is None or b"\0" not in (excerpt.before + excerpt.text + excerpt.after).encode()
