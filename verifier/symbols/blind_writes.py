"""Statements that set variables without naming them, such as PHP's `extract($_GET)`."""

import re
from collections import defaultdict

from verifier.symbols.parsed_file import ParsedFile, Variable
from verifier.symbols.scopes import Scope
from verifier.symbols.statements import Statement

_ANY_LOCAL = re.compile(
    rb"(?i)(?<![\w$>:])(?:(?:extract|eval)\s*\(|(?:mb_)?parse_str\s*\([^,;()]*\)|\$(?:\$\w+|\{[^{}]*\})\s*\.?=(?![=>]))"
)
_ANY_MEMBER = re.compile(
    rb"""(?x) (?<![\w$]) (?:
    (?:self\s*\.\s*__dict__ | vars\(\s*self\s*\)) \s* (?:\.\s*(?:update|setdefault)\b | (?:\[[^][]*\]\s*|\|)?=(?!=))
    | (?:setattr|__setattr__) \(\s*(?:self|cls)\s*, (?:\s*["'](?P<only>\w+)["']\s*,)?
    | Object\s*\.\s*assign \(\s*this\s*,
    | (?:this\[[^][]*\] | \$this->\$\w+) \s*=(?![=>])
    )"""
)
_NOT_CODE = re.compile("comment|string|heredoc|nowdoc|^text$")


class BlindWrites:
    def __init__(self, file: ParsedFile) -> None:
        self._file = file
        self._locals = defaultdict[Scope, list[Statement]](list)
        self._members = defaultdict[tuple[Scope, str], list[Statement]](list)  # Without a name: any member.
        for found in _ANY_LOCAL.finditer(file.data) if file.grammar == "php" else ():
            self._locals[file.scope_at(found.start())] += self._statement_at(found.start())
        for found in _ANY_MEMBER.finditer(file.data):
            owner = next(each for each in file.scope_at(found.start()).chain if not each.is_function)
            self._members[owner, (found["only"] or b"").decode()] += self._statement_at(found.start())

    def to(self, variable: Variable) -> list[Statement]:
        name, scope = variable
        if name.startswith("$"):
            return self._locals.get(scope, [])
        return [*self._members.get((scope, ""), ()), *self._members.get((scope, name), ())]

    def _statement_at(self, offset: int) -> list[Statement]:
        """None in a comment or a string."""
        node = self._file.scope_at(offset).node.descendant_for_byte_range(offset, offset + 1)
        return self._file.statements_in(offset, offset + 1) if node and not _NOT_CODE.search(node.type) else []
