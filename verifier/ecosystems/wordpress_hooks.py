"""WordPress's entry points: hooks, AJAX actions, REST routes, shortcodes and admin pages."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import replace
from tree_sitter import Node

from verifier.ecosystems import php
from verifier.ecosystems.base import EntryPoint
from verifier.masking.redaction import redact
from verifier.sources import Source
from verifier.text import shorten

# By function: the kind, and the positions of the name and of the callback.
_REGISTRARS = {
    "add_action": ("hook", 0, 1),
    "add_filter": ("hook", 0, 1),
    "add_shortcode": ("shortcode", 0, 1),
    "add_menu_page": ("admin_page", 3, 4),
    "add_submenu_page": ("admin_page", 4, 5),
    **{
        f"add_{menu}_page": ("admin_page", 3, 4)
        for menu in ("options", "management", "theme", "plugins", "users", "dashboard", "posts", "media", "pages")
    },
}
_ACTION_KINDS = {"wp_ajax_": "ajax", "admin_post_": "admin_post"}
_CLASSES = ("class_declaration", "trait_declaration")


def entry_points(source: Source, paths: Iterable[str]) -> list[EntryPoint]:
    found: list[EntryPoint] = []
    defined: dict[str, set[str]] = defaultdict(set)
    for path, tree in php.parse(source, paths):
        found += [point for call in php.calls(tree) for point in _entry_points_of_call(path, call)]
        for node in php.find(tree, "[(function_definition) (method_declaration)] @it"):
            name = php.text(node.child_by_field_name("name")).lower()
            for owner in ("",) if node.type == "function_definition" else ("?::", f"{_class_of(node).lower()}::"):
                defined[owner + name].add(path)
    return [
        replace(point, callback=redact(point.callback), handler=_handler(point.callback, defined))
        for point in dict.fromkeys(found)
    ]


def _handler(callback: str, defined: dict[str, set[str]]) -> str:
    """An inherited method, or one of an object of unknown class, is found if only one class has that name."""
    name = php.unqualified(callback)
    files = defined.get(name) or (defined.get("?::" + name.partition("::")[2]) if "::" in name else None)
    return next(iter(files)) if files and len(files) == 1 else ""


def _entry_points_of_call(path: str, call: php.FunctionCall) -> Iterator[EntryPoint]:
    arguments, line = call.arguments, php.line(call.node)
    if call.function == "register_rest_route" and len(arguments) > 1:
        route = "/".join(_display_name(argument).strip("/") for argument in arguments[:2])
        for callback in list(_rest_callbacks(call.node)) or [""]:
            yield EntryPoint("rest", route, path, line, callback)
    elif call.function in _REGISTRARS:
        kind, name_at, callback_at = _REGISTRARS[call.function]
        if len(arguments) > callback_at:
            name = _display_name(arguments[name_at])
            if kind == "hook":
                kind = next((v for start, v in _ACTION_KINDS.items() if name.lstrip("'\"").startswith(start)), kind)
            yield EntryPoint(kind, name, path, line, _callback(arguments[callback_at]))


def _rest_callbacks(registration: Node) -> Iterator[str]:
    """One for each method of the route."""
    for element in php.find(registration, "(array_element_initializer) @it"):
        if len(pair := php.children(element)) == 2 and php.literal(pair[0]) == "callback":
            yield _callback(pair[1])


def _display_name(node: Node) -> str:
    """A name that is worked out at run time is shown as its expression."""
    return shorten(" ".join(redact(php.literal(node) or php.text(node)).split()), 120)


def _callback(node: Node) -> str:
    """`function` or `Class::method`. Empty for a closure, which is defined where it is registered."""
    if node.type == "binary_expression" and php.text(node).startswith("__NAMESPACE__"):
        return (php.literal(php.children(node)[-1]) or "").lstrip("\\")
    if node.type != "array_creation_expression":
        return php.literal(node) or ""
    pair = [inner[-1] for element in php.children(node) if (inner := php.children(element))]
    if len(pair) != 2 or not (method := php.literal(pair[1])):
        return ""
    owner = php.literal(pair[0]) or php.text(pair[0]).removesuffix("::class")
    if owner in ("$this", "__CLASS__", "self", "static"):
        owner = _class_of(node)
    return f"{owner if php.unqualified(owner).isidentifier() else '?'}::{method}"


def _class_of(node: Node) -> str:
    outer = node.parent
    while outer and outer.type not in _CLASSES:
        outer = outer.parent
    return php.text(outer.child_by_field_name("name")) if outer else "?"
