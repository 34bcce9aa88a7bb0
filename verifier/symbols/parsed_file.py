"""One file's statements, scopes and variables."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from tree_sitter import Node, Parser, Query, QueryCursor

from verifier.symbols import node_types
from verifier.symbols.grammars import any_of, language
from verifier.symbols.imports import Import, imports_of
from verifier.symbols.scopes import Scope
from verifier.symbols.statements import ByteRange, Statement, split_statements

_SELF = frozenset({"self", "this", "$this", "cls"})
_MEMBER = re.compile(rb"\s*(?:\??\.|->)\s*(\w+)")
_AFTER_DOT = re.compile(rb"(?:(?<!\.)\.|->|::)\s*\Z")
_SUBSCRIPT = re.compile("subscript|index|element|array_access")
_PART_OF = re.compile("attribute|member|field|selector")
_NOT_CODE = re.compile("comment|string|heredoc|nowdoc|^text$")
_ONE_NAME = re.compile(rb"&?(?:mut )?(?:(?:self|\$?this|cls)(?:\.|->)|[$@])?\w+")


class Variable(NamedTuple):
    name: str
    scope: Scope  # The one that declares it; else the file.


@cache
def _query(grammar: str) -> Query:
    kinds = {
        "block": node_types.BLOCKS,
        "scope": node_types.FUNCTIONS | node_types.CLASSES,
        "name": node_types.NAMES,
        "assignment": {*node_types.ASSIGNMENTS, *["for_statement"] * (grammar == "python")},
        "decorator": node_types.DECORATORS,
        "import": node_types.IMPORTS,
    }
    return Query(language(grammar), " ".join(any_of(grammar, types, name) for name, types in kinds.items()))


class ParsedFile:
    def __init__(self, data: bytes, grammar: str) -> None:
        self.data, self.grammar = data, grammar
        root = Parser(language(grammar)).parse(data).root_node
        captured = defaultdict(list, QueryCursor(_query(grammar)).captures(root))
        self.statements = split_statements(root, captured["block"])
        self.decorators = sorted(each.byte_range for each in captured["decorator"])
        self._pieces = sorted(
            ((piece, each) for each in self.statements for piece in each.own if piece[0] < piece[1]),
            key=lambda pair: pair[0],
        )
        self._piece_ends = [end for (_, end), _ in self._pieces]
        self._names = sorted(each.byte_range for each in captured["name"])
        self._scope_starts, self._scopes = _scopes_by_offset(root, captured["scope"])
        self._variables: dict[tuple[str, Scope], Variable] = {}
        self._parameters: dict[Scope, dict[str, ByteRange]] = {}
        self._assignments = defaultdict[str, list[tuple[int, Statement]]](list)
        self._resolved: dict[str, dict[Variable, list[Statement]]] = {}
        self._aliases: list[tuple[int, int]] = []
        for each in captured["assignment"]:
            self._note_assignment(each)
        self._imports = defaultdict[tuple[str, Scope], list[Import]](list)
        for each in sorted((*captured["import"], *captured["assignment"]), key=lambda node: node.start_byte):
            for found in imports_of(each, grammar):
                self._imports[found.name, self.scope_at(each.start_byte)].append(found)

    @property
    def scopes(self) -> list[Scope]:
        return list(dict.fromkeys(self._scopes))

    def scope_at(self, offset: int) -> Scope:
        return self._scopes[bisect_right(self._scope_starts, offset) - 1]

    def matches_in_code(self, pattern: re.Pattern[bytes], text: Iterable[ByteRange]) -> Iterator[re.Match[bytes]]:
        """Not those that begin in a comment or a string."""
        for found in (each for piece in text for each in pattern.finditer(self.data, *piece)):
            node = self.scope_at(found.start()).node.descendant_for_byte_range(found.start(), found.start() + 1)
            if node and not _NOT_CODE.search(node.type):
                yield found

    def statements_in(self, start: int, end: int) -> list[Statement]:
        """Those whose own text overlaps the range."""
        found: dict[Statement, None] = {}
        for index in range(bisect_right(self._piece_ends, start), len(self._pieces)):
            (first, _), each = self._pieces[index]
            if first >= end:
                break
            found[each] = None
        return list(found)

    def variables_in(self, ranges: Iterable[ByteRange]) -> list[Variable]:
        return [self._variable(name, offset) for each in ranges for offset, name in self._names_in(*each)]

    def assignments_to(self, variable: Variable) -> list[Statement]:
        if variable.name not in self._resolved:
            by_variable = self._resolved[variable.name] = defaultdict(list)
            for offset, statement in self._assignments.get(variable.name, ()):
                by_variable[self._variable_at(offset)].append(statement)
        return self._resolved[variable.name].get(variable, [])

    def imports_in(self, ranges: Iterable[ByteRange]) -> list[Import]:
        """Those of the names that are used there."""
        found: dict[Import, None] = {}
        for offset, name in (named for each in ranges for named in self._names_in(*each)):
            for scope in self.scope_at(offset).chain:
                if imports := self._imports.get((name, scope)):
                    found |= dict.fromkeys(imports)
                if imports or scope is self._variable(name, offset).scope:
                    break
        return list(found)

    @cached_property
    def aliases(self) -> dict[Variable, list[tuple[Variable, int]]]:
        """For `p`, each `q` of a `q = p`, with its offset."""
        found = defaultdict(list)
        for target, value in sorted(self._aliases):
            found[self._variable_at(value)].append((self._variable_at(target), target))
        return dict(found)

    def is_assigned(self, variable: Variable) -> bool:
        return variable.name in self._assignments

    def parameter(self, name: str, scope: Scope) -> ByteRange | None:
        if scope not in self._parameters:
            self._parameters[scope] = {
                found: each.byte_range for each in scope.parameters for _, found in self._names_in(*_own_name(each))
            }
        return self._parameters[scope].get(name)

    def _names_in(self, start: int, end: int) -> list[tuple[int, str]]:
        """A member is no variable, but one of `self` is: its name here begins with a dot."""
        found, data = [], self.data
        for first, last in self._names[bisect_left(self._names, (start,)) : bisect_left(self._names, (end,))]:
            name = data[first:last].decode(errors="replace")
            if name in _SELF:
                if member := _MEMBER.match(data, last):
                    found.append((first, "." + member[1].decode()))
            elif name.startswith("@"):
                found.append((first, "." + name[1:]))
            elif name.startswith("$") or not _AFTER_DOT.search(data, max(first - 3, 0), first):
                found.append((first, name))
        return found

    def _variable(self, name: str, offset: int) -> Variable:
        scope = self.scope_at(offset)
        if (found := self._variables.get((name, scope))) is None:
            if name.startswith("."):
                found = Variable(name[1:], next(each for each in scope.chain if not each.is_function))
            else:
                declaring = (each for each in scope.chain if each.holds(name) or self.parameter(name, each))
                found = Variable(name, next(declaring, scope.chain[-1]))
            self._variables[name, scope] = found
        return found

    def _variable_at(self, offset: int) -> Variable:
        return self._variable(self._names_in(offset, offset + 1)[0][1], offset)

    def _note_assignment(self, node: Node) -> None:
        if not (statements := self.statements_in(node.start_byte, node.start_byte + 1)):
            return
        statement, kind = statements[0], node.type
        statement.assigns = True
        target = node.child_by_field_name(node_types.ASSIGNMENTS.get(kind, "left"))
        start, end = target.byte_range if target else (node.start_byte, min(node.end_byte, _head_end(statement, node)))
        names = self._names_in(start, end)
        if is_part := bool(target and (_SUBSCRIPT.search(target.type) or _PART_OF.search(target.type))):
            names = names[:1]  # `table[key] = value` changes the table, and not the key.
            statement.assigns_part = True
        elif len(names) == 1 and kind in node_types.PLAIN_ASSIGNMENTS:
            value = node.child_by_field_name("right") or node.child_by_field_name("value")
            if value and _ONE_NAME.fullmatch(self.data, *value.byte_range):
                self._aliases += [(names[0][0], offset) for offset, _ in self._names_in(*value.byte_range)]
        if kind == "declaration":
            names = names[:1]  # The others are in its size or its value.
        declares = not is_part and (kind in node_types.DECLARATIONS or self.grammar == "php")
        for offset, name in names:
            self._assignments[name.removeprefix(".")].append((offset, statement))
            if "global" in kind:
                self.scope_at(offset).shared.add(name)
            elif declares:
                self.scope_at(offset).declared.add(name)


def _head_end(statement: Statement, node: Node) -> int:
    return next(end for _, end in statement.own if end > node.start_byte)


def _own_name(parameter: Node) -> ByteRange:
    """Without its type and its default."""
    named = next(filter(None, map(parameter.child_by_field_name, ("name", "pattern", "left", "declarator"))), None)
    if parameter.type == "parameter_declaration" and len(parameter.children_by_field_name("name")) > 1:
        named = None  # Go's `a, b string`.
    return (named or (parameter.named_children[0] if parameter.type == "typed_parameter" else parameter)).byte_range


def _scopes_by_offset(root: Node, nodes: list[Node]) -> tuple[list[int], list[Scope]]:
    """From each offset on, until the next, the scope beside it is the innermost."""
    open_scopes = [Scope(root, None)]
    starts, scopes = [0], [*open_scopes]

    def close_before(offset: float) -> None:
        while len(open_scopes) > 1 and open_scopes[-1].node.end_byte <= offset:
            starts.append(open_scopes.pop().node.end_byte)
            scopes.append(open_scopes[-1])

    for node in sorted(nodes, key=lambda each: (each.start_byte, -each.end_byte)):
        close_before(node.start_byte)
        open_scopes.append(Scope(node, open_scopes[-1]))
        starts.append(node.start_byte)
        scopes.append(open_scopes[-1])
    close_before(float("inf"))
    return starts, scopes
