"""Checks that a class or a file sets up for all its functions: permissions, filters and middleware."""

import re
from collections import defaultdict
from collections.abc import Iterator

from verifier.symbols import headers
from verifier.symbols.callees import Callees
from verifier.symbols.effects import SECURITY
from verifier.symbols.parsed_file import ParsedFile
from verifier.symbols.passages import MOST_PASSAGES, Passage
from verifier.symbols.scopes import Scope

_OF_A_CLASS = re.compile(rb"(?i)[\w$ ]*(?:auth|permission|login|role|before_action|middleware|protect_from|decorators)")
_MIDDLEWARE = re.compile(rb"""\w+\s*\.\s*(?:use|addHook|add_middleware|before_request)\s*\(\s*(?P<path>["'`]/)?""")
_HOOK = re.compile(rb"@\w+\.(?:before_(?:app_)?request|middleware)\b")


class SharedChecks:
    def __init__(self, file: ParsedFile, callees: Callees) -> None:
        self._by_scope = defaultdict[Scope, list[tuple[int, Passage]]](list)  # With the offset from which each holds.
        for each in (statement for statement in file.statements if statement.is_simple):
            scope, piece = file.scope_at(each.start), each.own[0]
            if scope.parent and not scope.is_function and _OF_A_CLASS.match(file.data, *piece):
                self._by_scope[scope].append((0, (piece,)))
            elif (found := _MIDDLEWARE.match(file.data, *piece)) and (
                not found["path"] or SECURITY.search(file.data, *piece)
            ):
                self._by_scope[scope].append((each.start, (piece,)))
        for function in file.scopes if _HOOK.search(file.data) else ():
            hooks = [piece for piece in headers.decorators(file, function) if _HOOK.match(file.data, *piece)]
            if hooks and function.parent:
                self._by_scope[function.parent].append((0, (*hooks, *callees.code_of(function))))

    def before(self, scope: Scope, offset: int) -> Iterator[Passage]:
        for outer in scope.chain[1:]:
            yield from (check for since, check in self._by_scope[outer][:MOST_PASSAGES] if since <= offset)
