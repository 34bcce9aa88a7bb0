"""What a sink's safety rests on within its file: the code that feeds its variables, and the checks before it.

This follows variables, and errs towards taking too much. It does not follow calls.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from verifier.symbols.node_types import DECORATORS, LOOPS, NAMED_FUNCTIONS
from verifier.symbols.parsed_file import ParsedFile, Variable
from verifier.symbols.scopes import Scope
from verifier.symbols.statements import ByteRange, Head, Statement

Passage = tuple[ByteRange, ...]  # One statement, after the conditions that it stands under and the sink does not.

MOST_PASSAGES = 100  # With more, the sink's whole function counts as one.
_LONGEST_CALL = 2000  # Bytes. A longer statement is a table of some kind.

_EXIT = re.compile(rb"\b(?:return|raise|throw|revert|break|continue|goto|exit|die|wp_die|abort|panic)\b")
_CONDITIONAL = re.compile(rb"\b(?:if|unless|or)\b|\|\||&&")
_LOGGING = re.compile(
    rb"(?i)(?:\$?(?:self|this)(?:\.|->))?_?(?:log|logger|logging|print\w*|puts|echo|console|error_log|system\.out|fmt\.print\w*)\b"
)
_IMPORT = re.compile(rb"=\s*require\s*\(\s*[\"'][^\"']*[\"']\s*\)\s*;?\Z")
_CONTAINER = re.compile(rb"=\s*(?:[\[{&]|(?:new|list|dict|set|bytearray|make|vec)\b|(?:\w+\.)*[A-Z]\w*\s*[({:<])")
_BY_REFERENCE = re.compile(rb"[(,]\s*(?:&|out |ref )|preg_match|parse_str|scanf")
_SECURITY = re.compile(
    rb"(?i)auth|admin|perm|role|log_?in|logged|nonce|csrf|token|_can\b|allow|owner|sender|verif|valid|safe|sanit|check"
    rb"|require\b|require_(?!once)|assert|ensure|staff|access"
)


class Feeds(NamedTuple):
    function: str
    inside: list[Passage]  # In the sink's function, in their order.
    outside: list[Passage]  # Such as a constant of the file, or a member that another method sets.
    guards: list[Passage]  # Each may keep an attacker out, so only a change or a loss of one matters.


class _Function:
    """The statements of one scope that matter to a sink although they assign nothing."""

    def __init__(self, file: ParsedFile, statements: Iterable[Statement]) -> None:
        self.changing, self.checking = (defaultdict[Variable, list[Statement]](list) for _ in range(2))
        self.securing: list[Statement] = []  # Their words say that they keep somebody out.
        for each in statements:
            text = b" ".join(file.data[start:end] for start, end in each.own)
            if _LOGGING.match(text) or (not each.is_simple and _opens_named_scope(file, (each, 0))):
                continue
            exits = each.is_simple and bool(_EXIT.search(text))
            is_call = each.is_simple and not exits and not each.assigns and each.node.type not in NAMED_FUNCTIONS
            by_reference = bool(_BY_REFERENCE.search(text)) or (file.grammar in ("c", "cpp") and b"(" in text)
            if is_call or by_reference:
                # A call may change what it is called on, and a container that it is given.
                receivers = file.variables_in([(each.start, each.start + 1)])
                for variable in file.variables_in(each.own):
                    if by_reference or variable in receivers or _is_container(file, variable):
                        self.changing[variable].append(each)
            if exits or is_call:
                tested = [*_conditions(file, each.heads()), *(each.own if is_call or _CONDITIONAL.search(text) else ())]
                if any(_SECURITY.search(file.data, *piece) for piece in tested):
                    self.securing.append(each)
                for variable in set(file.variables_in(tested if exits else each.own)):
                    self.checking[variable].append(each)


def _is_container(file: ParsedFile, variable: Variable) -> bool:
    return variable.scope.declares(variable.name) and any(
        _CONTAINER.search(file.data, *each.own[0]) for each in file.assignments_to(variable)[:MOST_PASSAGES]
    )


def _is_ours(file: ParsedFile, variable: Variable) -> bool:
    """Not a module or a function, which a call does not change."""
    return bool(variable.scope.parent or variable.name.startswith("$") or file.is_assigned(variable))


def _conditions(file: ParsedFile, heads: list[Head]) -> list[ByteRange]:
    """The text that leads into these blocks, outermost first, up to the nearest named function."""
    within = list(takewhile(lambda head: head[0].parent and not _opens_named_scope(file, head), heads))
    return [piece for outer, branch in reversed(within) for piece in outer.own[: branch + 1] if piece[0] < piece[1]]


def _opens_named_scope(file: ParsedFile, head: Head) -> bool:
    outer, branch = head
    inner = file.scope_at(outer.own[branch][1])
    return inner.node.start_byte >= outer.start and (inner.node.type in NAMED_FUNCTIONS or not inner.is_function)


class FeedFinder:
    def __init__(self, file: ParsedFile) -> None:
        self._file = file
        self._by_scope = defaultdict[Scope, list[Statement]](list)
        for each in file.statements:
            self._by_scope[file.scope_at(each.start)].append(each)
        self._functions: dict[Scope, _Function] = {}
        self._changers: dict[Variable, list[Statement]] = {}

    def feeds_of(self, start: int, end: int) -> Feeds:
        """`start` and `end` are offsets in bytes."""
        file, scope = self._file, self._file.scope_at(start)
        whole = Feeds(scope.name, [(scope.node.byte_range,)], [], [])
        if not (sinks := file.statements_in(start, end)):
            return Feeds(scope.name, [], [], [])
        around = sinks[0].heads()
        own = [
            self._cited_part(piece, start, end)
            for each in sinks
            for piece in each.own
            if piece[0] < end and start < piece[1]
        ]
        loops = [outer.end for outer, _ in around if outer.node.type in LOOPS]
        reach = max([end, *loops])

        def runs_before(each: Statement) -> bool:
            return each not in sinks and (each.start < reach or file.scope_at(each.start) is not scope)

        def passage(each: Statement, text: Iterable[ByteRange]) -> Passage:
            return (*_conditions(file, [head for head in each.heads() if head not in around]), *text)

        found, variables = dict[int, Passage](), dict.fromkeys(file.variables_in(own))
        pending = list(variables)
        while pending and len(found) <= MOST_PASSAGES:
            variable = pending.pop()
            if parameter := file.parameter(variable.name, variable.scope):
                found[parameter[0]] = (parameter,)
            for each in filter(runs_before, self._changing(variable)):
                if each.start not in found and len(found) <= MOST_PASSAGES:
                    found[each.start] = passage(each, each.own[:1] if each.node.type in LOOPS else each.own)
                    fresh = dict.fromkeys(read for read in file.variables_in(each.own) if read not in variables)
                    variables |= fresh
                    pending += fresh
        checks = {
            each: None for each in self._checks(scope, variables) if each.start < start and each.start not in found
        }
        if len(found) + len(checks) > MOST_PASSAGES:
            return whole
        guards = [passage(each, _without_message(file, each)) for each in checks if each not in sinks]
        guards += [(piece,) for piece in (*self._decorators(scope), *_conditions(file, around))]
        home = next((each for each in reversed(scope.chain) if each.is_function), scope)
        inside = [found[offset] for offset in sorted(found) if home in file.scope_at(offset).chain]
        outside = [found[offset] for offset in sorted(found) if home not in file.scope_at(offset).chain]
        return Feeds(scope.name, [*inside, tuple(own)], outside, guards)

    def _cited_part(self, piece: ByteRange, start: int, end: int) -> ByteRange:
        """All of a call. Of a table, such as a list of settings, only the cited entry: the others feed nothing."""
        is_entry = piece[0] < start and self._file.data.find(b"(", piece[0], start) < 0 <= self._file.data.find(
            b"\n", piece[0], start
        )
        return (max(piece[0], start), min(piece[1], end)) if is_entry or piece[1] - piece[0] > _LONGEST_CALL else piece

    def _function(self, scope: Scope) -> _Function:
        if scope not in self._functions:
            self._functions[scope] = _Function(self._file, self._by_scope[scope])
        return self._functions[scope]

    def _changing(self, variable: Variable) -> list[Statement]:
        if variable not in self._changers:
            file = self._file
            assigning = [each for each in file.assignments_to(variable) if not _IMPORT.search(file.data, *each.own[0])]
            calling = self._function(variable.scope).changing[variable] if _is_ours(file, variable) else []
            self._changers[variable] = [*assigning, *calling]
        return self._changers[variable]

    def _checks(self, scope: Scope, variables: Iterable[Variable]) -> Iterator[Statement]:
        function = self._function(scope)
        yield from function.securing[: MOST_PASSAGES + 1]
        for variable in variables:
            if _is_ours(self._file, variable):
                yield from function.checking[variable][: MOST_PASSAGES + 1]

    def _decorators(self, scope: Scope) -> Iterator[ByteRange]:
        file = self._file
        for each in scope.chain[:-1]:
            before = each.node
            while (sibling := before.prev_named_sibling) and sibling.type in DECORATORS:
                yield (before := sibling).byte_range
            for statement in file.statements_in(each.node.start_byte, each.node.start_byte + 1):
                first, last = (bisect_left(file.decorators, (offset,)) for offset in statement.own[0])
                yield from (piece for piece in file.decorators[first:last] if piece[0] >= each.node.start_byte)


def _without_message(file: ParsedFile, check: Statement) -> Passage:
    """What an exit says or returns keeps nobody out."""
    start, end = check.own[0]
    leaves = _EXIT.match(file.data, start, end)
    return ((start, leaves.end()),) if leaves and not _CONDITIONAL.search(file.data, start, end) else ((start, end),)
