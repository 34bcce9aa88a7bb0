"""What the heads of a function and of its class say of who may call it: decorators and bases."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import combinations

from tree_sitter import Node

from verifier.symbols.node_types import BASE_LISTS, DECORATORS
from verifier.symbols.parsed_file import ParsedFile
from verifier.symbols.scopes import Scope
from verifier.symbols.statements import ByteRange

_MOST_ORDERED_BASES = 8
_ENTRY = re.compile(
    rb"(?i)[@#\[\s]*(?:\w+\.)*(?:\w*(?:route|mapping)|(?:http)?(?:get|post|put|patch|delete)|websocket|api_view|action"
    rb"|expose|whitelist|path|command|task|tool)\b(?!\.)"
)


def decorators(file: ParsedFile, scope: Scope) -> Iterator[ByteRange]:
    """Also those of the functions and classes around it."""
    for each in scope.chain[:-1]:
        before = each.node
        while (sibling := before.prev_named_sibling) and sibling.type in DECORATORS:
            yield (before := sibling).byte_range
        for statement in file.statements_in(each.node.start_byte, each.node.start_byte + 1):
            first, last = (bisect_left(file.decorators, (offset,)) for offset in statement.own[0])
            yield from (piece for piece in file.decorators[first:last] if piece[0] >= each.node.start_byte)


def lets_callers_in(file: ParsedFile, decorator: ByteRange) -> bool:
    """By its name, as that of a route."""
    return bool(_ENTRY.match(file.data, *decorator))


def bases(scope: Scope) -> Iterator[tuple[ByteRange, ...]]:
    """Each base of the classes around it, and each two in their order, which decides whose method runs."""
    for each in scope.chain[:-1]:
        if not each.is_function:
            found = [
                base.byte_range
                for child in each.node.named_children
                if child.type in BASE_LISTS
                for base in _listed(child)
            ]
            yield from ((base,) for base in found)
            yield from combinations(found[:_MOST_ORDERED_BASES], 2)


def _listed(node: Node) -> Iterator[Node]:
    for child in node.named_children:
        if child.type in BASE_LISTS:
            yield from _listed(child)
        elif not child.is_extra:
            yield child
