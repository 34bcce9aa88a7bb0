"""Writes Markdown that any other renderer shows as Proofdesk's pages do: with no HTML, no image and nothing hidden."""

import re

from markdown_it.tree import SyntaxTreeNode

from verifier.markdown.dialect import link_details, parse
from verifier.text import one_line, visible, visible_in_prose

# An underscore inside a word is no markup, and nor is an ampersand that starts no entity.
_INLINE = re.compile(r"[\\`*\[\]<|~$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
_LINE_START = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[#>+=:-]))")


def to_commonmark(text: str) -> str:
    """It has no heading and closes each fence, so it cannot disturb the document around it."""
    return visible_in_prose(_blocks(parse(text)))


def escape_inline(text: str) -> str:
    return _escape(one_line(text).strip())


def escape_paragraphs(text: str) -> str:
    """Paragraphs and line breaks stay. Nothing else in it becomes markup."""
    paragraphs = re.split(r"\n\s*\n", visible_in_prose(text).strip())
    return "\n\n".join(_lines(_escape(each.replace("\t", " "))) for each in paragraphs)


def prefixed(marker: str, text: str, indent: str = "") -> str:
    return marker + text.replace("\n", "\n" + (indent or " " * len(marker)))


def fenced(text: str, language: str = "") -> str:
    return f"{_backticks(text, 3)}{language}\n{visible(text)}\n{_backticks(text, 3)}"


def code_span(text: str) -> str:
    padding = " " * ("`" in text)
    return f"{_backticks(text, 1)}{padding}{one_line(visible(text))}{padding}{_backticks(text, 1)}"


def _backticks(text: str, at_least: int) -> str:
    """More backticks than any run of them in the text, which therefore cannot close them."""
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])


def _escape(text: str) -> str:
    return _INLINE.sub(r"\\\g<0>", text)


def _lines(escaped: str) -> str:
    return "  \n".join(_LINE_START.sub(r"\1\\", line.strip()) for line in escaped.split("\n"))


def _blocks(parent: SyntaxTreeNode) -> str:
    return "\n\n".join(filter(None, map(_block, parent.children)))


def _block(node: SyntaxTreeNode) -> str:
    match node.type:
        case "fence" | "code_block":
            code, info = node.content.removesuffix("\n"), node.info.strip()
            if re.fullmatch(r"[\w+#.-]{0,20}", info):
                return fenced(code, info)
            return f"{escape_paragraphs(info)}\n\n{fenced(code)}"
        case "blockquote":
            return prefixed("> ", _blocks(node), "> ")
        case "bullet_list" | "ordered_list":
            return "\n".join(
                prefixed(f"{item.info}{item.markup} ", _blocks(item) or "&nbsp;") for item in node.children
            )
        case "heading":
            return f"**{words}**" if (words := _inline(node).strip()) else ""
    return _lines(_inline(node))


def _inline(node: SyntaxTreeNode) -> str:
    inner = "".join(map(_inline, node.children))
    match node.type:
        case "text":
            escaped = _escape(node.content)
            return (
                re.sub(r"!\Z", r"\\!", escaped) if node.next_sibling else escaped
            )  # Before a link, it makes an image.
        case "softbreak" | "hardbreak":
            return "\n"
        case "code_inline":
            return code_span(node.content)
        case "em" | "strong":
            return f"{node.markup}{inner}{node.markup}"
        case "link":
            address = str(node.attrs["href"]).replace("&", "&amp;")
            return f"[{inner}](<{address}>)" + _escape(link_details(node).replace("\n", " "))
    return inner
