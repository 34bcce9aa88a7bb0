"""The languages that Proofdesk parses. Each grammar is a package of its own, and is loaded on first use."""

import posixpath
import warnings
from collections.abc import Iterable
from functools import cache
from importlib import import_module

from tree_sitter import Language

_BY_EXTENSION = {
    f".{extension}": grammar
    for grammar, extensions in {
        "python": "py pyi pyw",
        "php": "php phtml inc php5 php7",
        "javascript": "js jsx mjs cjs",
        "typescript": "ts mts cts",
        "tsx": "tsx",
        "go": "go",
        "java": "java",
        "c": "c",
        "cpp": "h cc cpp cxx hh hpp",
        "c_sharp": "cs",
        "rust": "rs",
        "ruby": "rb",
        "solidity": "sol",
    }.items()
    for extension in extensions.split()
}
# Packages that hold several grammars.
_PACKAGES = {"php": "php", "typescript": "typescript", "tsx": "typescript"}


def grammar_of(path: str) -> str | None:
    return _BY_EXTENSION.get(posixpath.splitext(path)[1].lower())


@cache
def language(grammar: str) -> Language:
    package = import_module(f"tree_sitter_{_PACKAGES.get(grammar, grammar)}")
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # Solidity's is built the old way.
        return Language(getattr(package, f"language_{grammar}" if grammar in _PACKAGES else "language")())


def any_of(grammar: str, node_types: Iterable[str], capture: str) -> str:
    """A query's pattern for those of these node types that the grammar has."""
    known = [f"({each})" for each in sorted(node_types) if _has(language(grammar), each)]
    return f"[{' '.join(known)}] @{capture}" if known else ""


def _has(grammar: Language, node_type: str) -> bool:
    """Not as a name for a family of types, which would match each of them."""
    kind = grammar.id_for_node_kind(node_type, True)
    return bool(kind and not grammar.node_kind_is_supertype(kind))
