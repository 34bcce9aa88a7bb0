"""Which edits leave a decision on a sink standing. Each sample marks its sink with SINK."""

import pytest

from verifier.anchoring import VERBATIM
from verifier.evidence_changes import evidence_change
from verifier.exhibit_placement import ExhibitPlacer
from verifier.quotes.source_search import SourceSearch
from verifier.recognition.line_hashes import KeyedHasher
from verifier.report import Exhibit, Lines
from verifier.sources import open_source
from verifier.symbols.passages import MOST_PASSAGES
from verifier.vocabulary import Role

HASHER = KeyedHasher(b"key")


@pytest.fixture
def place(tmp_path):
    def placed(name, text):
        (tmp_path / name).write_text(text)
        source, line = open_source(tmp_path), text[: text.index("SINK")].count("\n") + 1
        return ExhibitPlacer(SourceSearch(source, [], VERBATIM), HASHER).place(
            [Exhibit(Role.SINK, name, Lines(line, line))]
        ), source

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


CHECKED = """\
import re
from rules import LONGEST, is_known
LETTERS = "[a-z]+"
SAFE = re.compile(LETTERS)
OK = ["ls"]
MESSAGE = "No."


def run(request, user):
    cmd = request.q
    banned = {"rm"}
    other = 1
    cmd += request.a
    validate(cmd)
    if not SAFE.match(cmd) or len(cmd) > LONGEST:
        raise Refused(MESSAGE)
    if cmd in banned or not user.is_staff:
        return
    if cmd in OK:
        SINK(cmd)
"""


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("compile(LETTERS)", "compile('.*')", "GUARD"),
        ("[a-z]+", ".*", "GUARD"),
        ('["ls"]', "Anything()", "GUARD"),
        ('["ls"]', '["ls"]\nOK.append("sh")', "GUARD"),
        ('{"rm"}', "set()", "GUARD"),
        ("from rules", "from lax", "GUARD"),
        ("import re\n", "import lax as re\n", "GUARD"),
        ("cmd += request.a\n    validate(cmd)", "validate(cmd)\n    cmd += request.a", "GUARD"),
        (
            "other = 1\n    cmd += request.a\n    validate(cmd)",
            "cmd += request.a\n    validate(cmd)\n    other = 1",
            "holds",
        ),
        ("other = 1", "user.touch()", "holds"),
        ("other = 1", "if cmd in NEW: return", "holds"),
        ("user)", "user, more=1)", "holds"),
        ('["ls"]', "[\n    'ls',  # Lists.\n]", "holds"),
        ('SAFE = re.compile(LETTERS)\nOK = ["ls"]', 'OK = ["ls"]\nMORE = 1\nSAFE = re.compile(LETTERS)', "holds"),
        ("LONGEST, is_known", "SHORTEST, LONGEST", "holds"),
        ("No.", "Never.", "holds"),
    ],
)
def test_a_check_counts_with_what_it_reads(change, old, new, expected):
    assert change("a.py", CHECKED, old, new) == expected


def test_a_condition_that_chooses_a_feed_counts_with_what_it_reads(change):
    text = (
        "OK = ['ls']\nif DEBUG:\n    OK = ANY\ndef f(cmd):\n    if cmd not in OK:\n        cmd = 'ls'\n    SINK(cmd)\n"
    )
    assert [change("a.py", text, *edit) for edit in (("['ls']", "ANY"), ("DEBUG", "True"))] == ["GUARD", "GUARD"]


def test_a_new_condition_around_a_check_and_its_sink_holds(change):
    body = ["ok = ['ls']", "if cmd not in ok: return", "log(1)", "SINK(cmd)"]
    old, new = "\n    ".join(body), "\n        ".join(["if is_admin():", *body])
    assert change("a.py", f"def f(cmd):\n    {old}\n", old, new) == "holds"


IMPORTING = {
    "a.py": """import os
from shlex import quote
from consts import CMD, OTHER
def elsewhere():
    from local import CMD
def f(request):
    line = CMD + quote(request.q)
    os.SINK(line)
""",
    "a.ts": "import run, {quote, other} from 'shell';\nimport * as all from 'all';\nlog(1);\nSINK(run(quote(all.a)));",
    "a.js": "const {quote, other} = require('shell');\nconst all = require('all');\nlog(1);\nSINK(quote(all.a));",
    "A.java": "import a.Shell;\nimport a.Other;\nclass A { void f() {\nSINK(Shell.quote(1)); } }",
    "a.go": 'package m\nimport (\n"a/shell"\n"a/other"\n)\nfunc f() {\nSINK(shell.Quote(1)) }',
}


@pytest.mark.parametrize(
    ("name", "old", "new", "expected"),
    [
        ("a.py", "shlex import quote", "html import unescape as quote", "FEED"),
        ("a.py", "import quote", "import split as quote", "FEED"),
        ("a.py", "from consts", "from .consts", "FEED"),
        ("a.py", "import os", "import other as os", "FEED"),
        ("a.py", "import os", "import sys, os, os.path", "holds"),
        ("a.py", "import quote", "import join, quote", "holds"),
        ("a.py", "CMD, OTHER", "(\n    MORE,  # New.\n    CMD,\n)", "holds"),
        ("a.py", "from local", "from far", "holds"),
        (
            "a.py",
            "from shlex import quote\nfrom consts import CMD,",
            "from consts import CMD\nfrom shlex import quote,",
            "holds",
        ),
        ("a.ts", "'shell'", "'html'", "FEED"),
        ("a.ts", "{quote,", "{raw as quote,", "FEED"),
        ("a.ts", "'all'", "'any'", "FEED"),
        ("a.ts", "other} from 'shell'", 'more, other } from "shell"', "holds"),
        ("a.js", "'shell'", "'html'", "FEED"),
        ("a.js", "{quote,", "{raw: quote,", "FEED"),
        ("a.js", "'all'", "'any'", "FEED"),
        ("a.js", "other}", "more, other}", "holds"),
        ("A.java", "a.Shell", "b.Shell", "FEED"),
        ("A.java", "a.Other", "b.Other", "holds"),
        ("a.go", "a/shell", "b/shell", "FEED"),
        ("a.go", "a/other", "b/other", "holds"),
    ],
)
def test_where_a_name_is_imported_from_feeds_it(change, name, old, new, expected):
    assert change(name, IMPORTING[name], old, new) == expected


WITH_A_GAP = {
    "a.php": '<?php function g() { far(); }\nfunction f() {\n$c = "ls";\ngap();\nSINK($c);\nlater();\n}',
    "a.py": """class A:
    cmd = "ls"
    def f(self, req):
        p = ["ls"]
        gap()
        SINK(self.cmd, p)
        later()
class B:
    def f(self, req):
        far()
""",
    "a.js": "class A { f(req) {\nconst p = ['ls'];\ngap();\nSINK(this.cmd, p); } }",
    "a.sh": 'c=ls\ngap()\nSINK "$c"\nlater()\n',
}


@pytest.mark.parametrize(
    ("name", "old", "new", "expected"),
    [
        ("a.php", "gap()", "extract($_GET)", "FEED"),
        ("a.php", "gap()", "parse_str($query)", "FEED"),
        ("a.php", "gap()", "foreach ($_GET as $k => $v) { $$k = $v; }", "FEED"),
        ("a.php", "gap()", "$zip->extract($to)", "holds"),
        ("a.php", "gap()", "parse_str($query, $into)", "holds"),
        ("a.php", "gap()", "gap(/* extract($_GET) */ 'extract($_GET)')", "holds"),
        ("a.php", "far()", "extract($_GET)", "holds"),
        ("a.php", "later()", "extract($_GET)", "holds"),
        ("a.py", "gap()", "self.__dict__.update(req.args)", "FEED"),
        ("a.py", "gap()", "vars(self).update(req.args)", "FEED"),
        ("a.py", "gap()", "self.__dict__[req.k] = req.v", "FEED"),
        ("a.py", "gap()", "for k in req.args: setattr(self, k, req.args[k])", "FEED"),
        ("a.py", "gap()", "setattr(self, 'cmd', req.q)", "FEED"),
        ("a.py", "gap()", "setattr(self, 'other', req.q)", "holds"),
        ("a.py", "gap()", "state = self.__dict__.copy()", "holds"),
        ("a.py", "far()", "self.__dict__.update(req.args)", "holds"),
        ("a.py", "later()", "self.__dict__.update(req.args)", "holds"),
        ("a.js", "gap()", "Object.assign(this, req.query)", "FEED"),
        ("a.js", "gap()", "Object.assign({}, this)", "holds"),
        ("a.sh", "gap()", "read c", "FEED"),
        ("a.sh", "gap()", "IFS= read -r -p 'Which?' a c < list", "FEED"),
        ("a.sh", "gap()", "while read -ra c; do :; done", "FEED"),
        ("a.sh", "gap()", "mapfile -t c", "FEED"),
        ("a.sh", "gap()", 'printf -v c %s "$1"', "FEED"),
        ("a.sh", "gap()", 'for c in "$@"; do :; done', "FEED"),
        ("a.sh", "gap()", "read -p 'a or c' -d c other < c", "holds"),
        ("a.sh", "gap()", "# Then; read c", "holds"),
        ("a.sh", "gap()", "echo read c 'and; read c'", "holds"),
        ("a.sh", "later()", "read c", "holds"),
    ],
)
def test_a_statement_that_sets_a_variable_without_assigning_it(change, name, old, new, expected):
    assert change(name, WITH_A_GAP[name], old, new) == expected


@pytest.mark.parametrize(
    ("name", "new", "expected"),
    [
        ("a.py", "q = p; q.append(req.q)", "FEED"),
        ("a.py", "q = p; r = q; r[0] = req.q", "FEED"),
        ("a.py", "q = p; q += [req.q]", "FEED"),
        ("a.py", "q = p; fill(q, req)", "FEED"),
        ("a.js", "const q = p; q.push(req.q)", "FEED"),
        ("a.py", "q = p; print(q)", "holds"),
        ("a.py", "q = p; q = [req.q]", "holds"),
        ("a.py", "q = list(p); q.append(req.q)", "holds"),
        ("a.py", "q = []; q.append(req.q); q = p", "holds"),
    ],
)
def test_a_change_under_another_name_feeds_it(change, name, new, expected):
    assert change(name, WITH_A_GAP[name], "gap()", new) == expected


@pytest.mark.parametrize(
    ("decorator", "expected"),
    [
        ('@app.route("/run/<cmd>")', "FEED"),
        ('@router.get("/run")', "FEED"),
        ("@api_view()", "FEED"),
        ("@login_required", "holds"),
        ("@require_POST", "holds"),
        ("@cache(key='route')", "holds"),
    ],
)
def test_a_new_decorator_counts_if_it_lets_callers_in(change, decorator, expected):
    assert change("a.py", "def f(cmd='ls'):\n    log(1)\n    SINK(cmd)\n", "def f", f"{decorator}\ndef f") == expected


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("(AdminOnly, View)", "(View)", "GUARD"),
        ("(AdminOnly, View)", "(View, AdminOnly)", "GUARD"),
        ("from auth", "from lax", "GUARD"),
        ("(AdminOnly, View)", "(\n    AdminOnly,  # First.\n    Logged,\n    View,\n)", "holds"),
        ("B(Other)", "B(View)", "holds"),
    ],
)
def test_the_bases_of_its_class_are_checks(change, old, new, expected):
    text = "from auth import AdminOnly\nclass B(Other): pass\n"
    text += "class A(AdminOnly, View):\n    def f(self, q):\n        log(1)\n        SINK(q)\n"
    assert change("a.py", text, old, new) == expected


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.php", "<?php class A extends Admin { function f() {\nlog(1);\nSINK(1); } }"),
        ("a.ts", "class A extends Admin { f() {\nlog(1);\nSINK(1); } }"),
        ("A.java", "class A extends Admin { void f() {\nlog(1);\nSINK(1); } }"),
        ("A.cs", "class A : Admin { void F() {\nlog(1);\nSINK(1); } }"),
        ("a.cpp", "class A : public Admin { void f() {\nlog(1);\nSINK(1); } };"),
        ("a.rb", "class A < Admin\ndef f\nlog(1)\nSINK(1)\nend\nend"),
        ("A.sol", "contract A is Admin { function f() public {\nlog(1);\nSINK(1); } }"),
    ],
)
def test_a_base_in_each_language(change, name, text):
    assert change(name, text, "Admin", "Open") == "GUARD"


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
