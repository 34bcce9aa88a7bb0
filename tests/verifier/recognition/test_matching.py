import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.verifier.evidence import Files, check, claim, numbered, run_of, sink
from verifier.presence import Rescan
from verifier.recognition.line_hashes import KeyedHasher
from verifier.recognition.matching import match_findings

X = "eval(x)"
BODY = numbered(40, at={20: X})
FUNCTION = f"def f(x):\n    a()\n    b()\n    c()\n    {X}\n    d()\n    e()\n    g()\n"


def scan(files, **more):
    """A claim for each line that calls eval."""
    files = {"a.py": files} if isinstance(files, str) else files
    lines = [(path, n, line) for path, text in files.items() for n, line in enumerate(text.split("\n"), 1)]
    return files, [claim(sink(line, n, path), **more) for path, n, line in lines if "eval" in line]


def identities(files, claims):
    return [finding.identity for finding in check(files, *claims).findings]


def follow(before, after, rewords=False):
    """For each later claim, the position of the earlier one that it continues."""
    source = Files(after[0]) if after[0] else None
    left = Rescan(run_of(), source, KeyedHasher(b"key"), False).left
    matches = match_findings(
        dict(enumerate(identities(*before))), identities(*after), paths=after[0], rewords=rewords, left=left
    )
    return [matches.get(position) for position in range(len(after[1]))]


def unpinned(scanned):
    return None, scanned[1]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        pytest.param(BODY, "new()\n" * 40 + BODY, [0], id="moved down"),
        pytest.param(BODY, BODY.replace(X, f"    {X}").replace("\n", "\r\n"), [0], id="indented and CRLF"),
        pytest.param(BODY, {"b.py": BODY}, [0], id="renamed"),
        pytest.param(BODY, {"b.py": "new()\n" + BODY.replace("step_19", "x")}, [0], id="renamed and edited"),
        pytest.param(FUNCTION + "z()\n", {"a.py": "z()\n", "b.py": FUNCTION}, [0], id="moved to another file"),
        pytest.param(BODY, {"0.py": BODY, "a.py": BODY}, [None, 0], id="file copied"),
        pytest.param(BODY, {"b.py": BODY, "c.py": BODY}, [None, None], id="renamed into two"),
        pytest.param(BODY, {"b.py": f"step_19()\n{X}\nother()\n"}, [None], id="deleted, equal line in a new file"),
        pytest.param({"x/a": BODY, "x/b": BODY}, {"y/b": BODY, "y/a": BODY}, [1, 0], id="equal files, new folder"),
        pytest.param(BODY, BODY.replace(X, f"{X}\n{X}"), [None, None], id="equal line directly above"),
        pytest.param(f"a()\nb()\nc()\n{X}\n", f"a()\nb()\nc()\n{X}\n{X}\n", [None, None], id="the same, at the end"),
        pytest.param(BODY, BODY.replace("step_19", f"{X}\nstep_19"), [None, 0], id="equal line two above"),
        pytest.param(BODY, f"{X}\n{BODY}", [None, 0], id="equal line far above"),
        pytest.param(BODY, BODY + BODY, [None, None], id="block copied above"),
        pytest.param(FUNCTION, FUNCTION.replace("def f", "def h") + FUNCTION, [None, 0], id="function copied above"),
        pytest.param(FUNCTION, FUNCTION + FUNCTION, [None, None], id="function copied with its name"),
        pytest.param(BODY + BODY, "new()\n" + BODY + BODY, [0, 1], id="twins move together"),
        pytest.param(f"{X}\n{X}\n{X}\n", f"\n{X}\n{X}\n{X}\n", [0, 1, 2], id="neighbouring twins move together"),
        pytest.param(
            f"a()\nb()\n{X}\nc()\nd()\ne()\nf()\n{X}\n",
            f"a()\nb()\nn()\n{X}\nc()\nd()\nb()\nn()\n{X}\nc()\nd()\ne()\n",
            [None, None],
            id="a block is copied and a twin removed",
        ),
        pytest.param(f"{X}\n{BODY}", f"{X}\n{BODY}".replace("step_19", "x"), [0, 1], id="a twin's neighbour changes"),
        pytest.param(f"{X}\n{BODY}", BODY, [1], id="the first twin is removed"),
        pytest.param(BODY, BODY.replace(X, "eval(y)"), [0], id="edited in place"),
    ],
)
def test_a_finding_follows_its_own_code_and_no_other(before, after, expected):
    assert follow(scan(before), scan(after)) == expected


def test_twins_in_two_functions_follow_them_when_they_swap():
    other = FUNCTION.replace("def f", "def h")
    assert follow(scan(FUNCTION + other), scan(other + FUNCTION)) == [1, 0]


def test_a_copy_in_another_file_does_not_inherit_when_the_original_goes_unreported():
    assert follow(scan(BODY), ({"a.py": BODY + "z()\n", "b.py": BODY}, [claim(sink(X, 20, "b.py"))])) == [None]


@pytest.mark.parametrize("after", [BODY, "new()\n" + BODY])
def test_a_reworded_title_keeps_its_finding_and_another_rule_does_not(after):
    assert follow(scan(BODY), scan(after, title="Other words")) == [0]
    assert follow(scan(BODY), scan(after, rule="other")) == [None]


@pytest.mark.parametrize("shift", [0, 3])
@pytest.mark.parametrize("pinned", [True, False])
def test_results_that_differ_in_message_alone_stay_apart(shift, pinned):
    def told(moved, *titles):
        return {"a.py": "\n" * moved + BODY} if pinned else None, [claim(sink(X, 20 + moved), title=t) for t in titles]

    assert follow(told(0, "a", "b"), told(shift, "b", "a")) == [1, 0]
    assert follow(told(0, "a", "b"), told(shift, "a", "c")) == [0, None]


def test_two_equal_results_on_one_line_move_together():
    before, after = scan(BODY), scan("\n" + BODY)
    assert follow((before[0], before[1] * 2), (after[0], after[1] * 2)) == [0, 1]


def test_a_finding_left_behind_by_a_tie_does_not_unsettle_its_successors():
    doubled = BODY + BODY
    known = identities(*scan(BODY)) + identities(*scan(doubled))
    assert match_findings(dict(enumerate(known)), identities(*scan("\n" + doubled)), paths=None, rewords=False) == {
        0: 1,
        1: 2,
    }


def test_runs_with_and_without_source_meet():
    moved = scan("\n" + BODY)
    assert follow(unpinned(scan(BODY)), moved) == [0]
    assert follow(scan(BODY), unpinned(moved)) == [0]
    assert follow((None, [claim(sink("", 20))]), (moved[0], [claim(sink("", 21))])) == [0]


def test_attached_source_keeps_a_finding_whose_lines_it_repairs():
    claims = [claim(sink(X, 212))]
    assert follow((None, claims), ({"a.py": numbered(1300, at={40: X, 1212: X})}, claims)) == [0]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ([10, 50], [10, 50], [0, 1]),
        ([10, 50], [50, 90], [0, 1]),
        ([10, 50], [10, 55], [0, 1]),
        ([10, 50], [10], [0]),
        ([10, 50], [10, 30, 50], [0, None, 1]),
        ([10], [10, 11], [None, None]),
        ([10, 50], [12, 70], [None, None]),
    ],
)
def test_without_source_equal_claims_match_by_the_pattern_of_their_lines(before, after, expected):
    assert follow(*((None, [claim(sink(X, n)) for n in lines]) for lines in (before, after))) == expected


def test_a_fingerprint_that_counts_equal_lines_chooses_none():
    before = None, [claim(sink(X, 10), fingerprint="h:1")]
    after = None, [claim(sink(X, 10), fingerprint="h:1"), claim(sink(X, 11), fingerprint="h:2")]
    assert follow(before, after) == [None, None]
    assert follow(before, (None, [claim(sink("", 30), title="New", fingerprint="h:1")])) == [0]


@pytest.mark.parametrize("shift", [0, 7])
@pytest.mark.parametrize(
    ("quote", "cwe", "expected"),
    [
        (f"step_19()\n{X}", 95, [0]),
        (X, 95, [0]),
        (X, 79, [None]),
        (f"{X}\nstep_21()", 79, [None]),
        ("step_21()", 94, [None]),
    ],
)
@pytest.mark.parametrize("rules", [("eval", "code-injection"), ("", "")])
def test_a_model_matches_by_an_overlapping_sink_and_a_related_class(shift, quote, cwe, expected, rules):
    before = {"a.py": BODY}, [claim(sink(X), rule=rules[0], cwe=(94,))]
    after = {"a.py": "new()\n" * shift + BODY}, [claim(sink(quote), title="Other", rule=rules[1], cwe=(cwe,))]
    assert follow(before, after, rewords=True) == expected


LINES = st.sampled_from([X, X, "eval(y)", "a()", "b()", "}", "", None, None, None, None])


@settings(max_examples=300)
@given(st.lists(LINES, min_size=1, max_size=30), st.booleans(), st.data())
def test_after_random_edits_no_finding_is_matched_to_other_code(drawn, rewords, data):
    """Each line carries the number that it first had; a new or copied line has none."""
    old = [(n, f"own_{n}()" if line is None else line) for n, line in enumerate(drawn)]
    new = list(old)
    edits = data.draw(st.integers(1, 3))
    for _ in range(edits):
        at, start = (data.draw(st.integers(0, len(new))) for _ in range(2))
        end = start + data.draw(st.integers(1, 9))
        edit = data.draw(st.sampled_from(["insert", "copy", "delete", "twin"]))
        if edit == "delete":
            del new[start:end]
        else:
            texts = {"insert": [f"new_{at}()"], "twin": [X], "copy": [text for _, text in new[start:end]]}[edit]
            new[at:at] = [(None, text) for text in texts]
    known, found = (identities(*scan("".join(f"{text}\n" for _, text in lines))) for lines in (old, new))
    for position, finding in match_findings(dict(enumerate(known)), found, paths=["a.py"], rewords=rewords).items():
        was, now = known[finding], found[position]
        same_line = new[now.lines.start - 1][0] == was.lines.start - 1
        reopened = was.sink.text != now.sink.text or was.sink.wholly_apart(now.sink)
        # Several edits can give what one other edit would: a line that moved, or its block copied elsewhere.
        moved = all(n != was.lines.start - 1 for n, _ in new) and new[now.lines.start - 1][0] is None
        assert same_line or reopened or (edits > 1 and (moved or was.sink.same_surroundings(now.sink)))
