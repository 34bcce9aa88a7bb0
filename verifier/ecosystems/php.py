"""PHP's structure, by tree-sitter, so that nothing in a comment or a string counts as code."""

import posixpath
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from tree_sitter import Node, Parser, Query, QueryCursor

from verifier.sources import Source
from verifier.symbols.grammars import language

ROOT = "/\0"  # The source's root in an evaluated path. No string in a source text holds NUL.
SUFFIXES = (".php", ".phtml", ".inc", ".php5", ".php7")

_INCLUDES = "[(include_expression) (include_once_expression) (require_expression) (require_once_expression)] @it"
_DEPTH = 60  # Constants can be defined by each other, in a circle.
_LONGEST_PATH = 4096


class FunctionCall(NamedTuple):
    function: str
    arguments: list[Node]
    node: Node


class Include(NamedTuple):
    path: str
    line: int
    target: str | None  # From the source's root. None: it cannot be told without running the code.


@cache
def _query(pattern: str) -> Query:
    return Query(language("php"), pattern)


def parse(source: Source, paths: Iterable[str]) -> Iterator[tuple[str, Node]]:
    """The PHP files among `paths`. A tree is not redacted."""
    parser = Parser(language("php"))
    for path in paths:
        if path.lower().endswith(SUFFIXES) and source.searchable(path):
            yield path, parser.parse("\n".join(source.text(path).lines).encode()).root_node


def find(tree: Node, pattern: str) -> list[Node]:
    """What a query captures as `@it`, in the order of the text."""
    return sorted(QueryCursor(_query(pattern)).captures(tree).get("it", []), key=lambda node: node.start_byte)


def text(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def line(node: Node) -> int:
    return node.start_point[0] + 1


def children(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def unqualified(name: str) -> str:
    """Without its namespace, in lower case, as PHP compares the names of functions and classes."""
    return name.rpartition("\\")[2].lower()


def call(node: Node) -> FunctionCall:
    arguments = [inner[-1] for each in children(node.child_by_field_name("arguments")) if (inner := children(each))]
    return FunctionCall(unqualified(text(node.child_by_field_name("function"))), arguments, node)


def calls(tree: Node) -> Iterator[FunctionCall]:
    return map(call, find(tree, "(function_call_expression) @it"))


def literal(node: Node) -> str | None:
    """A string with nothing interpolated."""
    plain = all(child.type in ("string_content", "escape_sequence") for child in node.named_children)
    return text(node)[1:-1].replace("\\\\", "\\") if node.type in ("string", "encapsed_string") and plain else None


def includes(source: Source, paths: Iterable[str], predefined: Mapping[str, str]) -> list[Include]:
    """Every include in the files of one component, which share their constants."""
    evaluator = _PathEvaluator(predefined)
    found = []
    for path, tree in parse(source, paths):
        evaluator.collect_constants(path, tree)
        found += [(path, node) for node in find(tree, _INCLUDES)]
    return [
        Include(path, line(node), _target(source, path, evaluator.first_child(node, path, 0))) for path, node in found
    ]


def _target(source: Source, path: str, value: str | None) -> str | None:
    if value is None:
        return None
    if value.startswith("/"):
        return posixpath.normpath(value).removeprefix(ROOT + "/")
    # A relative path resolves only next to the including file. Others depend on the working folder and include_path.
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(path), value))
    return beside if beside in source.sizes else None


class _PathEvaluator:
    """Works out the constant expressions from which include paths are built."""

    def __init__(self, predefined: Mapping[str, str]) -> None:
        self._known: dict[str, str | None] = {"DIRECTORY_SEPARATOR": "/", **predefined}
        self._defined: dict[str, list[tuple[Node, str]]] = {}

    def collect_constants(self, path: str, tree: Node) -> None:
        for function, arguments, _ in calls(tree):
            if function == "define" and len(arguments) > 1 and (name := literal(arguments[0])):
                self._defined.setdefault(name, []).append((arguments[1], path))
        for element in find(tree, "(program (const_declaration (const_element) @it))"):
            if len(pair := children(element)) == 2:
                self._defined.setdefault(text(pair[0]), []).append((pair[1], path))

    def first_child(self, node: Node, path: str, depth: int) -> str | None:
        return self._value(inner[0], path, depth + 1) if (inner := children(node)) else None

    def _value(self, node: Node | None, path: str, depth: int) -> str | None:
        if node is None or depth > _DEPTH:
            return None
        match node.type:
            case "parenthesized_expression":
                return self.first_child(node, path, depth)
            case "binary_expression" if text(node.child_by_field_name("operator")) == ".":
                left = self._value(node.child_by_field_name("left"), path, depth + 1)
                right = self._value(node.child_by_field_name("right"), path, depth + 1)
                return None if left is None or right is None or len(left) > _LONGEST_PATH else left + right
            case "name" | "qualified_name":
                return self._constant(text(node).lstrip("\\"), path, depth)
            case "function_call_expression":
                return self._result(call(node), path, depth)
        return literal(node)

    def _constant(self, name: str, path: str, depth: int) -> str | None:
        if name.upper() == "__FILE__":
            return f"{ROOT}/{path}"
        if name.upper() == "__DIR__":
            return posixpath.dirname(f"{ROOT}/{path}")
        if name not in self._known:
            self._known[name] = None
            values = {self._value(node, place, depth + 1) for node, place in self._defined.get(name, ())}
            self._known[name] = values.pop() if len(values) == 1 else None
        return self._known[name]

    def _result(self, called: FunctionCall, path: str, depth: int) -> str | None:
        first = self._value(called.arguments[0], path, depth + 1) if called.arguments else None
        if first is None:
            return None
        if called.function == "dirname":
            levels = text(called.arguments[1]) if len(called.arguments) > 1 else "1"
            if not (levels.isdecimal() and len(levels) <= 2):
                return None
            return posixpath.normpath(first + "/.." * int(levels))
        return {
            "plugin_dir_path": posixpath.dirname(first) + "/",
            "trailingslashit": first.rstrip("/") + "/",
            "untrailingslashit": first.rstrip("/"),
            "realpath": posixpath.normpath(first),
        }.get(called.function)
