import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from verifier.code_syntax import syntax_of
from verifier.code_tokens import tokenise
from verifier.report import Lines

PATHS = ["a.py", "a.php", "a.js", "a.c", "a.kt", "a.rb", "a.sh", "a.sql", "Dockerfile"]


def statements(path, text):
    return tokenise(text, syntax_of(path)).statements


@pytest.mark.parametrize(
    ("path", "one", "other"),
    [
        ("a.py", "eval(cmd)", "eval( cmd )  # nosec, it's fine"),
        ("a.py", "f('it\\'s', U'b', 0XAB, 1.)", 'f(\n    "it\'s",\n    "b",  # Why.\n    0xab,\n    1.0,\n)'),
        ("a.py", "x = a + \\\n  b", "x = (\n    a\n    + b\n)"),
        ("a.py", "if (a and b): return (c, d)", "if a and b:\n    return c, d"),
        ("a.py", "import a; b = 1,", "import a\nb = (1,)"),
        ("a.py", "from a import b", "from a import (\n    b,\n)"),
        ("a.py", "with a as b, c as d: pass", "with (\n    a as b,\n    c as d,\n):\n    pass"),
        ("a.py", "for (a, b) in (c): pass", "for a, b in c:\n    pass"),
        ("a.py", "assert a, 'b'", 'assert a, (\n    "b"\n)'),
        ("a.py", "x = ('a '\n  'b')", 'x = "a b"'),
        ("a.py", "Br'a'", 'Rb"a"'),
        ("a.py", "f'{a+b}'", 'f"{a + b}"'),
        ("a.py", "'''One.\n  Two.\n'''", '"""One.\n    Two."""'),
        ("a.js", "f({a:'1',b:(x)=>y});g()", 'f({\n  a: "1",\n  b: x => y,\n});\n/* Next. */ g();'),
        ("a.js", "a.b().c()\nd()", "a\n  .b()\n  .c(); // eslint-disable-line\nd();"),
        ("a.php", "<p>It's</p><?php system($c); ?>", "<p>It's</p><?php\nsystem( $c ); # nosec\n?>"),
        ("A.java", "if (a) { b(); }", "if (a)\n{\n  b(); // NOSONAR\n}"),
        ("a.sh", "rm  $x", "rm $x # shellcheck disable"),
        ("a.sql", "GRANT ALL;", "GRANT\tALL; -- noqa"),
        ("Dockerfile", "USER root", "# hadolint ignore\nUSER root"),
    ],
)
def test_a_reformatting_leaves_the_code_the_same(path, one, other):
    assert statements(path, one) == statements(path, other)


@pytest.mark.parametrize(
    ("path", "one", "other"),
    [
        ("a.py", "x = (a or b) and c", "x = a or b and c"),
        ("a.py", "x == (a or b)", "x == a or b"),
        ("a.py", "f((a, b))", "f(a, b)"),
        ("a.py", "x in ('admin')", "x in ('admin',)"),
        ("a.py", "assert (a, 'b')", "assert a, 'b'"),
        ("a.py", "x = (a, b), c", "x = a, b, c"),
        ("a.py", "f(a)", "f"),
        ("a.py", "x = a // 2", "x = a // 3"),
        ("a.py", "f('# a')", "f('# b')"),
        ("a.py", "f('a b')", "f('ab')"),
        ("a.py", "f'{a}'", "'{a}'"),
        ("a.js", "this.#a()", "this.#b()"),
        ("a.js", "f('http://a')", "f('http://b')"),
        ("a.php", '<?php f("$a");', "<?php f('$a');"),
        ("a.php", "<a href=http://x/<?= $a ?>>", "<a href=http://x/<?= e($a) ?>>"),
        ("a.c", "#define A 1", "#define A 2"),
        ("a.sh", "rm /tmp /x", "rm /tmp/x"),
        ("a.sh", "rm $x", 'rm "$x"'),
        ("a.yml", "url: http://a#b", "url: http://a#c"),
    ],
)
def test_a_change_of_meaning_is_other_code(path, one, other):
    assert statements(path, one) != statements(path, other)


def test_tokens_know_their_lines_and_statements():
    code = tokenise('# Note.\nx = (\n    f("""a\n    b""", c),\n)\ny()\n', syntax_of("a.py"))
    assert [code.tokens[index] for index in code.on(Lines(4, 4))] == ['"b\n"', ",", "c", ")"]
    assert code.lines_of(code.tokens_of(code.statements_of(code.on(Lines(4, 4))))) == Lines(2, 4)
    assert not code.on(Lines(1, 1))


PIECES = [*"()[]{}\n\n\"'`\\,;:#/*= \t\f\0a1.", '"""', "<?php", "?>", "//", "/*", "*/", "<!--", "if", "class", "u"]


@given(st.sampled_from(PATHS), st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_keeps_its_lines(path, text):
    code = tokenise(text, syntax_of(path))
    assert code.line_starts == sorted(code.line_starts) and code.line_starts[-1] == len(code.tokens)
    assert all(code.statements) and len(code.line_starts) == text.count("\n") + 2


@pytest.mark.parametrize("path", PATHS)
def test_repetitive_text_takes_linear_time(path):
    started = time.process_time()
    for piece in ("(", "(\n)", "/* ", '\\"', "a\n\n", "\n", "/**/\n", " ", "?>", "<!--", "`\\", "'", ",\n"):
        tokenise("a(" + piece * 30_000, syntax_of(path))
    assert time.process_time() - started < 5
