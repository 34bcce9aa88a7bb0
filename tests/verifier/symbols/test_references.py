import ast
from collections import Counter, defaultdict
from pathlib import Path

import celery.app
import pytest

from verifier.symbols.grammars import grammar_of
from verifier.symbols.outline import called_as, outline_of
from verifier.symbols.references import OutlinedFile, Use


def outlined(path, text):
    return OutlinedFile(path, grammar_of(path), text.encode(), outline_of(text.encode(), grammar_of(path)))


def uses(file, name):
    return [
        (file.data.count(b"\n", 0, each.offset) + 1, str(each.use), each.within.full_name if each.within else "")
        for each in sorted([*file.definitions(name), *file.references(name)], key=lambda each: each.offset)
    ]


# Each defines `pay` on line 2, calls it on line 3, and mentions it in a comment and a sentence on line 4.
PROGRAMS = {
    "a.php": "<?php class Shop {\nfunction pay() {}\nfunction buy($pay) { $this->pay(); }\n"
    "/* pay() */ const A = 'to pay()'; }",
    "a.py": "class Shop:\n  def pay(self): pass\n  def buy(self): self.pay()\n  a = 'to pay()'  # pay()\n",
    "a.js": "class Shop {\npay() {}\nbuy = () => { this.pay(); }\n/* pay() */ a = 'to pay()'; }",
    "a.ts": "class Shop {\npay<T>(): void {}\nbuy() { this.pay<number>(); }\n/* pay() */ a = 'to pay()'; }",
    "a.go": 'package a\nfunc (s *Shop) pay() {}\nfunc (s Shop) buy() { s.pay() }\nvar a = "to pay()" // pay()\n',
    "a.java": 'class Shop {\nvoid pay() {}\nvoid buy() { pay(); }\n/* pay() */ String a = "to pay()"; }',
    "a.cpp": '\nvoid Shop::pay() {}\nvoid Shop::buy() { pay(); }\n/* pay() */ char *a = "to pay()";',
    "a.cs": 'class Shop {\nvoid pay() {}\nvoid buy() { pay(); }\n/* pay() */ string a = "to pay()"; }',
    "a.rs": "impl<T> Shop<T> {\nfn pay(&self) {}\nfn buy(&self) { self.pay(); }\n"
    '/* pay() */ const A: &str = "to pay()"; }',
    "a.rb": "class Shop\ndef pay!; end\ndef buy; pay!(1); end\nA = 'to pay()' # pay()\nend",
    "a.sol": "contract Shop {\nfunction pay() public {}\nfunction buy() public { this.pay{value: 1}(); }\n"
    '/* pay() */ string a = "to pay()"; }',
}


@pytest.mark.parametrize("path", PROGRAMS)
def test_each_language_has_its_definition_and_its_caller(path):
    file = outlined(path, PROGRAMS[path])
    assert (uses(file, "pay"), file.outline.has_errors) == (
        [(2, "definition", "Shop.pay"), (3, "call", "Shop.buy")],
        False,
    )


def test_in_c_a_prototype_is_no_call_and_a_used_struct_no_definition():
    file = outlined(
        "a.c", "int *pay(int);\nstruct bill { int a; };\nint *pay(int a) { struct bill b; }\nvoid f() { pay(1); }"
    )
    assert uses(file, "pay") == [(1, "import", ""), (3, "definition", "pay"), (4, "call", "f")]
    assert uses(file, "bill") == [(2, "definition", "bill"), (3, "reference", "pay")]


def test_a_reference_need_be_no_call():
    text = "from a import pay\nfrom a import pay as p\n"
    text += "atexit.register(pay)\nt = 'shop.tasks:pay'\nf'{pay()} pay'\nrepay()\n"
    text += "__all__ = ('a',  # (b)\n 'pay')\nhelp = \"See 'pay' here\"\n"
    assert [each[:2] for each in uses(outlined("a.py", text), "pay")] == [
        *((1, "import"), (2, "reference"), (3, "reference"), (4, "string"), (5, "call"), (8, "import"))
    ]


def test_a_hooks_callback_is_named_in_a_string_and_php_calls_in_any_case():
    text = (
        "<?php\nadd_action('init', 'pay');\nadd_action('a', [$this, \"pay\"]);\nf('Shop::pay');\nPAY();\nPAY;\n?> pay()"
    )
    assert [each[:2] for each in uses(outlined("a.php", text), "pay")] == [
        *((2, "string"), (3, "string"), (4, "string"), (5, "call"))
    ]


def test_a_function_begins_at_its_decorator_and_a_constructor_is_called_as_its_class():
    file = outlined("a.py", "class Shop:\n  @route(pay)\n  def __init__(self): pass\n")
    assert uses(file, "pay") == [(2, "reference", "Shop.__init__")]
    assert [called_as(each) for each in ("Shop.__init__", "Shop::pay", "Shop.pay!", "")] == ["Shop", "pay", "pay", ""]


def test_a_file_with_a_syntax_error_says_so_and_keeps_its_references():
    file = outlined("a.py", "def (:\n  pay(1\n}}}\n")
    assert (file.outline.has_errors, [each[0] for each in uses(file, "pay")]) == (True, [2])


def test_a_parse_that_runs_out_of_time_counts_as_an_error(monkeypatch):
    monkeypatch.setattr("verifier.limits.PARSE_SECONDS", -1)
    assert outlined("a.py", "x = 1\n").outline.has_errors


def test_on_real_python_definitions_and_calls_agree_with_ast():
    texts = {file.name: file.read_text() for file in Path(celery.app.__file__).parent.glob("*.py")}
    defined, called = defaultdict(list), defaultdict(Counter)
    for path, text in texts.items():
        nodes = list(ast.walk(ast.parse(text)))
        renamed = {node.asname: node.name for node in nodes if isinstance(node, ast.alias) and node.asname}
        for node in nodes:
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                defined[node.name].append((path, node.lineno))
            elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name | ast.Attribute):
                name = getattr(node.func, "id", "") or node.func.attr
                for each in {name, renamed.get(name, name)}:
                    called[each][path, node.func.end_lineno] += 1
    files, once = [outlined(*each) for each in texts.items()], [name for name in defined if len(defined[name]) == 1]
    assert len(once) > 200
    for name in once:
        found = [(file.path, line, use) for file in files for line, use, _ in uses(file, name)]
        assert [each[:2] for each in found if each[2] == Use.DEFINITION] == defined[name]
        assert Counter(each[:2] for each in found if each[2] == Use.CALL) == called[name], name
