"""Which edits leave a decision on a sink standing. Each sample marks its sink with SINK."""

import pytest

from verifier.evidence_changes import evidence_change
from verifier.exhibit_placement import ExhibitPlacer
from verifier.recognition.line_hashes import KeyedHasher
from verifier.report import Exhibit, Lines
from verifier.sources import open_source
from verifier.symbols.feeds import MOST_PASSAGES
from verifier.vocabulary import Role

HASHER = KeyedHasher(b"key")


@pytest.fixture
def place(tmp_path):
    def placed(name, text):
        (tmp_path / name).write_text(text)
        source, line = open_source(tmp_path), text[: text.index("SINK")].count("\n") + 1
        return ExhibitPlacer(source, HASHER).place([Exhibit(Role.SINK, name, Lines(line, line))]), source

    return placed


@pytest.fixture
def change(place):
    def after_edit(name, text, old, new):
        assert text.count(old) == 1
        (before, _), (after, source) = place(name, text), place(name, text.replace(old, new))
        found = evidence_change(before, after, source, HASHER)
        return found.name if found.reopens else "holds"

    return after_edit


PYTHON = """\
import os
BASE = "ls"
OTHER = 1


class Shop:
    def __init__(self, size):
        self.tool = "-l"
        self.size = size

    def elsewhere(self, request):
        cmd = "elsewhere"
        return cmd

    @login_required
    def run(self, request, depth=3):
        'Lists a folder.'
        if not request.user.is_staff:
            raise Denied("Staff only.")
        name = request.args["name"]
        folder = "/srv"
        parts = [BASE, self.tool, folder]
        unrelated = 5
        if depth:
            parts.append("-R")
        print(parts)
        cmd = f"{parts} --"
        if settings.DEBUG:
            prepare()
            SINK(cmd)
        cmd = "later"
"""


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('f"{parts} --"', "name", "FEED"),
        ('"/srv"', "name", "FEED"),
        ('"-R"', "name", "FEED"),
        ('BASE = "ls"', "BASE = input()", "FEED"),
        ('"-l"', "size", "FEED"),
        ("print(parts)", "parts += [name]", "FEED"),
        ("print(parts)", "parts[0] = name", "FEED"),
        ("print(parts)", "fill(parts, name)", "FEED"),
        ("print(parts)", "for folder in name: parts = [folder]", "FEED"),
        ("print(parts)", "with open(name) as parts: pass", "FEED"),
        ("        unrelated = 5\n", "        if (parts := name): pass\n", "FEED"),
        ("if settings.DEBUG:", "while settings.DEBUG:", "GUARD"),
        ("def run(", "def handle(", "FUNCTION"),
        ("    @login_required\n", "", "GUARD"),
        ("is_staff", "is_active", "GUARD"),
        ('raise Denied("Staff only.")', "pass", "GUARD"),
        ("            SINK", "        SINK", "GUARD"),
        ("OTHER = 1", "OTHER = input()", "holds"),
        ("self.size = size", "self.size = 0", "holds"),
        ('"elsewhere"', "request.body", "holds"),
        ("unrelated = 5", "unrelated = request.args['more']", "holds"),
        ('args["name"]', 'args["other"]', "holds"),
        ("print(parts)", "logger.info(parts, name)", "holds"),
        ("print(parts)", "count = len(parts)", "holds"),
        ("print(parts)", "audit(request)", "holds"),
        ("print(parts)", "if not is_allowed(parts): return", "holds"),
        ("depth=3", "depth=3, more=None", "holds"),
        ('"later"', "name", "holds"),
        ("Staff only.", "No.", "holds"),
        ("Lists a folder.", "Lists it.", "holds"),
        ("[BASE, self.tool, folder]", "[\n  BASE,  # The program.\n  self.tool, folder,\n]", "holds"),
        ('"/srv"', "'/srv'", "holds"),
        ("if depth:", "if (depth):", "holds"),
    ],
)
def test_python(change, old, new, expected):
    assert change("a.py", PYTHON, old, new) == expected


def test_a_later_line_feeds_the_sink_in_a_loop(change):
    text = "def f(lines):\n    cmd = 'ls'\n    for line in lines:\n        SINK(cmd)\n        cmd = 'pwd'\n"
    assert change("a.py", text, "'pwd'", "line") == "FEED"


def test_a_parameter_feeds_it_with_its_type_and_its_default(change):
    text = "def f(other, number: int = 1):\n    log(1)\n    SINK(number)\n"
    assert [change("a.py", text, *edit) for edit in (("int", "str"), ("other", "more"))] == ["FEED", "holds"]


def test_a_global_that_another_function_sets_feeds_it(change):
    text = "CMD = 'ls'\ndef set(x):\n    global CMD\n    CMD = 'pwd'\ndef f():\n    SINK(CMD)\n"
    assert change("a.py", text, "'pwd'", "x") == "FEED"


def test_moving_a_function_changes_nothing(change):
    other, function = "def g():\n    return 1\n\n", "def f():\n    cmd = 'ls'\n    log(1)\n    SINK(cmd)\n\n"
    assert change("a.py", other + function, other + function, function + other) == "holds"


# In each, "safe" feeds the sink, "other" does not, and `guard` is a check before it.
LANGUAGES = {
    "a.php": """<?php function run($a) { check_guard();
        $first = "safe"; $unused = "other";
        foreach ([$first] as $key => $each) { $query .= "AND $each"; }
        SINK("SELECT $query"); }""",
    "top.php": """<?php if (!is_admin_guard()) exit;
        preg_match('/x/', "safe", $found); $unused = "other";
        SINK($found[1]);""",
    "a.js": """app.get('/a', (req) => { const body = "other"; });
        app.get('/b', guard, (req) => { const {first} = {first: "safe"}; let body = '';
        req.on('data', chunk => { body += first; });
        req.on('end', () => {
        SINK(`ls ${body}`); }); });""",
    "a.ts": """export class A { @guard() run(a: number) { const unused = "other"; const cmd: string = "safe" + a;
        SINK(cmd); } }""",
    "a.tsx": """function Page() { const unused = "other"; const html = "safe"; if (!guard.isAdmin) return null;
        return <p a={SINK(html)} />; }""",
    "a.go": """package m
        func (s *S) Run(r *R) { unused := "other"
        var v T
        fill("safe", &v)
        if !guard.Allowed(v) { return }
        SINK(v.Name) }""",
    "A.java": """class A { String base = "safe"; @guard void run() { String unused = "other";
        StringBuilder query = new StringBuilder(); query.append(base);
        SINK(query.toString()); } }""",
    "a.c": """int run(int n) { char buffer[9]; char *unused = "other";
        if (guard_denies_access()) return 0;
        strcpy(buffer, "safe");
        SINK(buffer); }""",
    "a.cpp": """int A::run() { auto cmd = std::string("safe"); auto unused = "other"; if (guard) {
        SINK(cmd.c_str()); } }""",
    "A.cs": """class A { [guard] void Run() { var first = "safe"; var unused = "other"; var cmd = $"ls {first}";
        SINK(cmd); } }""",
    "a.rs": """impl A { fn run(&self) { let unused = "other"; let mut cmd = String::new(); cmd.push_str("safe");
        assert!(guard);
        SINK(cmd); } }""",
    "a.rb": """class A
        def set; @tool = "safe"; end
        def run
          return unless guard_admin?
          unused = "other"
          cmd = "ls #{@tool}"
          SINK(cmd)
        end
        end""",
    "A.sol": """contract A { string base = "safe"; function run() public guard { string memory unused = "other";
        string memory cmd = base;
        SINK(cmd); } }""",
}
WITHOUT_A_GRAMMAR = {
    "a.sh": 'run() {\n  first="safe"\n  unused="other"\n  cmd="ls $first"\n  SINK "$cmd"\n}\n',
    "A.kt": 'fun run() {\n  val first: String = "safe"\n  val unused = "other"\n  var cmd = first\n  SINK(cmd)\n}\n',
}


@pytest.mark.parametrize(("name", "text"), (LANGUAGES | WITHOUT_A_GRAMMAR).items(), ids=LANGUAGES | WITHOUT_A_GRAMMAR)
def test_each_language(change, name, text):
    assert [change(name, text, word, "input()") for word in ('"safe"', '"other"')] == ["FEED", "holds"]
    if name in LANGUAGES:
        assert change(name, text, "guard", "weak") == "GUARD"
    if "run(" in text:
        assert change(name, text, "run(", "handle(") == "FUNCTION"


def test_with_too_many_feeds_the_whole_function_counts_and_the_nearest_lines_are_kept(change, place):
    text = (
        "def f():\n    other = 1\n"
        + "".join(f"    cmd += '{n}'\n" for n in range(MOST_PASSAGES + 9))
        + "    SINK(cmd)\n"
    )
    assert change("a.py", text, "other = 1", "other = 2") == "FEED"
    lines = place("a.py", text)[0][0].feeds.excerpt.text.split("\n")
    assert (len(lines), lines[-1]) == (40, "    SINK(cmd)")


def test_the_lines_that_are_kept_are_masked_and_a_file_of_data_has_none(place):
    (sink,), _ = place("a.py", "def f():\n    password = 'k8Qw3zLp0XvB7nTe'\n    other = 1\n    SINK(password)\n")
    assert (sink.feeds.function, sink.feeds.excerpt.text.count("\n")) == ("f", 1)
    assert "k8Qw" not in sink.feeds.excerpt.text
    assert place("a.yml", "a: 1\nb: SINK\n")[0][0].feeds is None


@pytest.mark.parametrize("name", LANGUAGES)
@pytest.mark.parametrize(
    "text", ["SINK", "((( é SINK(x\n", "}{" * 300 + "x = " * 300 + "SINK(x)", "[" * 3000 + "SINK"], ids=range(4)
)
def test_code_that_does_not_parse_is_still_placed(place, name, text):
    assert place(name, text)[0][0].status.found
