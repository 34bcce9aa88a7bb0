import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from verifier.anchoring import WRITTEN, anchor
from verifier.report import Lines
from verifier.source_text import SourceText

VAULT = """contract Vault {
    /// @notice Pays the caller.
    function withdraw(uint256 amount) external {
        require(balances[msg.sender] >= amount, "too  little");
        // skip the hook
        if (paused) {
            revert Paused();
        }
        (bool sent, ) = msg.sender.call{value: amount}("");
        balances[msg.sender] -= amount;
    }

    function deposit() external payable {
        balances[msg.sender] += msg.value;
    }
}
"""
CALL, DEBIT = '(bool sent, ) = msg.sender.call{value: amount}("");', "balances[msg.sender] -= amount;"


def found(quote, source=VAULT, path="Vault.sol", claimed=None):
    return anchor(SourceText(source.encode(), path), quote, claimed, WRITTEN)


@pytest.mark.parametrize(
    "quote",
    [
        f"{CALL} // @audit re-enters here\n{DEBIT}",
        f"// The call comes first.\n{CALL}\n/* too late */ {DEBIT}",
        f"@> {CALL}\n{DEBIT}",
        f">>> {CALL}\n👉 {DEBIT}",
        f"{CALL} <-- here\n{DEBIT} # and this is too late",
        f"9: {CALL}\n10: {DEBIT}",
        f" 9 | {CALL}\n10 |@> {DEBIT}",
        f"9:    {CALL}\n{DEBIT}",
        '(bool sent,) = msg.sender.call{ value:amount }(\n  ""\n);\n\n' + DEBIT,
        f"...\n{CALL}\n{DEBIT}\n// ... the rest",
    ],
)
def test_notes_markers_a_gutter_and_spacing_are_set_aside(quote):
    assert found(quote)[:2] == ("edited", Lines(9, 10))


@pytest.mark.parametrize("mark", ["...", "…", "// ...", "/* ... */", "// snip", "[...]", "..SNIP..", "// ... checks"])
def test_a_marked_cut_is_covered_and_its_lines_are_named(mark):
    result = found(f"function withdraw(uint256 amount) external {{\n{mark}\n{CALL}")
    assert (result.status, result.lines, result.edits.cut) == ("edited", Lines(3, 9), (1, 3, 4, 5))


def test_a_closing_brace_after_a_cut_closes_the_block_that_the_quote_opened():
    assert found("function withdraw(uint256 amount) external {\n...\n}").lines == Lines(3, 11)


def test_a_note_stays_with_its_line_and_the_sources_own_comment_is_no_note():
    result = found(f"// skip the hook\nif (paused) {{ revert Paused(); }}\n// first\n{CALL}\n{DEBIT} // second")
    assert [(note.row, note.text) for note in result.edits.notes] == [(3, "// first"), (4, "// second")]


@pytest.mark.parametrize(
    "quote",
    [
        f"function withdraw(uint256 amount) external {{\n{CALL}",
        f"function withdraw(uint256 amount) external {{\n// the attacker calls this\n{CALL}",
        f'require(balances[msg.sender] >= amount, "too  little");\n// skip the hook\n{CALL}',
        f"3: function withdraw(uint256 amount) external {{\n9: {CALL}",
        'require(balances[msg.sender] > amount, "too  little"); // note',
        'require(balances[msg.sender] >= amount, "too little"); // note',
        'function withdraw(uint256 amount) external {\n// require(balances[msg.sender] >= amount, "too  little");',
        '(bool sent, ) = msg.sender.call // {value: amount}("");',
        "alances[msg.sender] -= amount;",
        "balances[msg.sender] += msg.val",
        f"{DEBIT}\n...\n{CALL}",
    ],
)
def test_a_changed_token_a_guard_made_a_comment_or_a_cut_with_no_mark_is_absent(quote):
    assert found(quote).status == "absent"


def test_a_marker_that_is_code_stays_code():
    source = "<?php\n$rows = $query\n    ->where('id', $id)\n    ->get(...$columns);\n"
    assert found("->where('id', $id) // unescaped\n->get(...$columns);", source, "a.php")[:2] == ("edited", Lines(3, 4))
    assert found("->where('id', $id) // unescaped\n->get(...$other);", source, "a.php").status == "absent"


def test_a_tie_is_ambiguous_unless_the_gutter_or_the_claimed_lines_pick_one():
    source = "a = run(x)\nb = 1\n\na = run(x)\nb = 1\n"
    assert found("a = run(x)  # here\nb = 1", source, "a.py").status == "ambiguous"
    assert found("a = run(x)  # here\nb = 1", source, "a.py", Lines(4, 5)).lines == Lines(4, 5)
    assert found("4: a = run(x)\n5: b = 1", source, "a.py").lines == Lines(4, 5)


def test_only_a_verbatim_quote_is_found_unless_edits_are_allowed():
    assert anchor(SourceText(VAULT.encode(), "Vault.sol"), f"@> {CALL}").status == "absent"


SHAPES = (
    ["total_{n}", "=", "price_{n}", "*", "count", "+", "{n}", ";"],
    ["if", "(", "limit_{n}", ">", "total", ")", "revert", "Over_{n}", "(", ")", ";"],
    ["emit", "Paid_{n}", "(", "payer", ",", '"fee {n}"', ")", ";"],
    ["ledger", "[", "key_{n}", "]", ".", "push", "(", "value", ")", ";"],
)


@st.composite
def quotes(draw):
    """A source, a quote of it as rows of tokens with None for a cut, and the quote's true lines."""
    shapes = draw(st.lists(st.sampled_from(SHAPES), min_size=3, max_size=12))
    rows = [[token.replace("{n}", str(number)) for token in shape] for number, shape in enumerate(shapes, 1)]
    first = draw(st.integers(1, len(rows)))
    last = draw(st.integers(first, len(rows)))
    kept = [
        (n, list(rows[n - 1]) if n in (first, last) or draw(st.booleans()) else None) for n in range(first, last + 1)
    ]
    return "".join("    " + " ".join(row) + "\n" for row in rows), kept, Lines(first, last)


@st.composite
def written(draw, kept):
    gutter, lines = draw(st.sampled_from(["", "{}: ", "{} | ", "L{}:\t"])), []
    for number, tokens in kept:
        if tokens is None:
            lines.append(draw(st.sampled_from(["...", "// ...", "// snip", "…", "[...]"])))
            continue
        marker = draw(st.sampled_from(["", "", "@> ", ">> ", "👉 "]))
        note = draw(st.sampled_from(["", "", " // @audit overflows", " /* unchecked */", " <-- right here"]))
        lines.append(gutter.format(number) + marker + draw(st.sampled_from([" ", "  ", "\t"])).join(tokens) + note)
        lines += draw(st.sampled_from([[], [], [""], ["// a remark of my own"]]))
    return "\n".join(lines)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.data())
def test_a_true_quote_is_found_on_its_true_lines_or_refused_and_never_misplaced(data):
    source, kept, lines = data.draw(quotes())
    result = found(quote := data.draw(written(kept)), source)
    assert result.lines in (lines, None)
    assert result.lines or quote[0].isdigit() or quote[0] == "L"  # Only a number before one line may be code.
    if result.edits:
        assert [lines.start + row for row in result.edits.cut] == [n for n, tokens in kept if tokens is None]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.data())
def test_with_one_code_token_changed_a_quote_is_never_found(data):
    source, kept, _ = data.draw(quotes())
    tokens = data.draw(st.sampled_from([tokens for _, tokens in kept if tokens]))
    at = data.draw(st.integers(0, len(tokens) - 1))
    other = data.draw(st.sampled_from(["other", "0", "-", "<", "!", '"x"', tokens[at] + "x", tokens[at][1:] or "%"]))
    assume(other != tokens[at])
    tokens[at] = other
    assert not found(data.draw(written(kept)), source).status.found


ACCOUNTS = """def delete(user, target):
    if user.is_admin:
        audit(user, "delete" > target)
        target.delete()
    notify(target)
    # purge(target)
"""


@pytest.mark.parametrize(
    "quote",
    [
        "app/x.py:4:        target.delete()\napp/x.py-5-    notify(target)",
        "Line 4:     target.delete()\nLine 5: notify(target)",
        "4→        target.delete()\n5→    notify(target)",
        "[4] target.delete()\n[5] notify(target)",
        "target.delete()  // <-- no check\nnotify(target)",
        "target.delete()\n^^^^^^ anybody\nnotify(target)",
    ],
)
def test_other_tools_gutters_and_notes_are_set_aside(quote):
    assert found(quote, ACCOUNTS, "x.py")[:2] == ("edited", Lines(4, 5))


@pytest.mark.parametrize("quote", ["audit(user, &quot;delete&quot; &gt; target)", "audit(user, “delete” > target)"])
def test_what_a_form_or_a_word_processor_did_to_a_quote_is_set_aside(quote):
    assert found(quote, ACCOUNTS, "x.py")[:2] == ("edited", Lines(3, 3))


@pytest.mark.parametrize(
    ("quote", "status"),
    [
        (ACCOUNTS.replace("        target", "    target"), "absent"),
        (ACCOUNTS.replace("        target", "    target").replace("is_admin:", "is_admin:  # here"), "absent"),
        (ACCOUNTS.replace("    notify", "        notify"), "absent"),
        (ACCOUNTS.replace("    ", "\t"), "anchored"),
        (ACCOUNTS.replace("    ", "  "), "anchored"),
        (ACCOUNTS.replace("    ", ""), "anchored"),
        (ACCOUNTS.replace("        audit", "\taudit"), "anchored"),
        ('    audit(user, "delete" > target)\ntarget.delete()', "absent"),
        ("purge(target)", "absent"),
        ("# purge(target)", "anchored"),
    ],
)
def test_the_sources_characters_are_refused_where_they_show_other_code(quote, status):
    assert found(quote, ACCOUNTS, "x.py").status == status


def test_a_statement_with_only_variables_and_strings_is_live_code():
    assert found("$a = $_GET['a'];", "<?php\n$a = $_GET['a'];\n// $a = $_GET['a'];\n", "x.php")[:2] == (
        "anchored",
        Lines(2, 2),
    )
