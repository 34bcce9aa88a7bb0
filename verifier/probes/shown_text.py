"""The text of a reply that a person would see. The standard library's parser takes quadratic time on broken markup."""

import re

_BLOCK_END = "<>"  # Neither a phrase nor its negation reaches across it.
_MARKUP = re.compile(
    r"""<!--.*?(?:-->|\Z)
    | <(?P<unshown>script|style|textarea)(?![\w-]).*?(?:</(?P=unshown)\s*>|\Z)
    | <(?P<closing>/?)(?P<name>[a-z][\w:-]*+)(?P<attributes>(?>(?:"[^"]*+"|'[^']*+'|[^>])*))>?""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_HIDING = re.compile(
    r"""(?i)[\s"'](?<!:\s)(?:hidden|d-none)(?![\w-])|aria-hidden=.?true|display\s*:\s*none|visibility\s*:\s*hidden"""
)
_HIDDEN_ELEMENTS = {"template", "noscript", "select", "datalist", "iframe"}
_INLINE = {"a", "b", "i", "u", "em", "strong", "span", "code", "mark", "small", "br"}
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}


def shown_text(markup: str) -> str:
    """Without tags, comments, scripts, styles and hidden elements."""
    parts, position = [], 0
    hidden, depth = "", 0  # The element that hides what follows, and how many of its name are open.
    for tag in _MARKUP.finditer(markup):
        name = (tag["name"] or "").lower()
        if not depth:
            parts += [markup[position : tag.start()], " " if name in _INLINE or not name else _BLOCK_END]
            if name and not tag["closing"] and _hides(name, tag["attributes"]):
                hidden, depth = name, 1
        elif name == hidden:
            depth += -1 if tag["closing"] else 1
        position = tag.end()
    return "".join(parts) + ("" if depth else markup[position:])


def _hides(name: str, attributes: str) -> bool:
    if name == "dialog" and "open" not in attributes.lower().split():
        return True
    return name not in _VOID and (name in _HIDDEN_ELEMENTS or _HIDING.search(attributes) is not None)
