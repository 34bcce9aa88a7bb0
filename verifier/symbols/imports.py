"""Where a file's imported names come from. Each name stands alone, so that others in its statement do not count."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from verifier.symbols.statements import ByteRange


class Import(NamedTuple):
    name: str
    text: tuple[ByteRange, ...]  # Its module, if that is written apart, and then its own entry.


def imports_of(node: Node, grammar: str) -> Iterator[Import]:
    """`node` is an import, or an assignment, which may be of a `require`."""
    match node.type:
        case "import_statement" | "import_from_statement" if grammar == "python":
            module = node.child_by_field_name("module_name")
            for entry in node.children_by_field_name("name"):
                alias = entry.child_by_field_name("alias")
                if module or alias:  # After `import os`, the name itself says where it is from.
                    yield _import(alias or entry, module, entry)
        case "import_statement":
            for clause in node.named_children:
                if clause.type == "import_clause":
                    yield from _entries(clause, node.child_by_field_name("source"))
        case "variable_declarator":
            value, target = node.child_by_field_name("value"), node.child_by_field_name("name")
            if value and target and _text(value.child_by_field_name("function")) == "require":
                yield from _entries(target, value)
        case "import_declaration" if grammar == "java":
            for path in node.named_children:
                if name := path.child_by_field_name("name"):
                    yield _import(name, None, path)
        case "import_spec":
            name_or_path = _text(node.child_by_field_name("name") or node.child_by_field_name("path"))
            yield Import(name_or_path.strip('"`').rpartition("/")[2], (node.byte_range,))


def _entries(names: Node, module: Node | None) -> Iterator[Import]:
    """Those of JavaScript."""
    pending = [names]
    while pending:
        entry = pending.pop()
        if entry.type in ("import_clause", "named_imports", "object_pattern"):
            pending += entry.named_children
        elif not entry.is_extra:
            yield _import(entry.named_children[-1] if entry.named_children else entry, module, entry)


def _import(name: Node, module: Node | None, entry: Node) -> Import:
    return Import(_text(name), tuple(each.byte_range for each in (module, entry) if each))


def _text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""
