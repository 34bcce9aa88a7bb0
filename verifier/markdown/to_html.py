"""Markdown as HTML that loads nothing and shows every word of its source."""

from collections.abc import Callable
from html import escape

from markdown_it.tree import SyntaxTreeNode

from verifier.markdown.dialect import link_details, parse
from verifier.text import visible_in_html


def to_html(text: str, words: Callable[[str], str] = escape) -> str:
    """`words` makes the HTML of plain text and inline code outside any link. It must escape them."""
    return visible_in_html(_html(parse(text), words))


def _html(node: SyntaxTreeNode, words: Callable[[str], str]) -> str:
    inner = "".join(_html(child, escape if node.type == "link" else words) for child in node.children)
    if node.is_root or node.type == "inline":
        return inner
    direction = ' dir="auto"' if node.block and node.level == 0 else ""
    match node.type:
        case "text":
            return words(node.content)
        case "softbreak" | "hardbreak":
            return "<br>"
        case "code_inline":
            return f'<code dir="ltr">{words(node.content)}</code>'
        case "fence" | "code_block":
            label = f'<p class="language">{escape(info)}</p>' if (info := node.info.strip()) else ""
            return f'{label}<pre dir="ltr"><code>{escape(node.content)}</code></pre>\n'
        case "link":
            address = escape(str(node.attrs["href"]))
            return f'<a href="{address}" rel="nofollow noreferrer">{inner}</a>{escape(link_details(node))}'
        case "heading":  # It must not pass for a section that Proofdesk wrote.
            return f"<p{direction}><strong>{inner}</strong></p>\n"
        case "list_item" if node.info:
            return f'<li value="{int(node.info)}">{inner}</li>\n'
    return f"<{node.tag}{direction}>{inner}</{node.tag}>" + "\n" * node.block
