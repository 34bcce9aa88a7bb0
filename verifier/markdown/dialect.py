"""CommonMark, less all that would hide words or garble a scanner's plain text.

There is no HTML, image, table, link reference, entity or backslash escape. Each of those stays as it was typed.
"""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, heading
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

_MAX_DEPTH = 10  # The library drops what is nested twenty deep.
_MARKERS = re.compile(r"\*+|_+")
_OPENING = re.compile(r"(?<![^\s(])\*{1,3}(?=[\w`\[])")
_CLOSING = re.compile(r"(?<=[^\s/*(])(?<!\s\.)\*{1,3}(?=[.,;:!?)]{0,3}(?:\s|\Z))")
_DIFF = re.compile(r"(?:(?:[-+ ]|@@|diff |index ).*\n){1,50}\+")


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Anything else is likelier code, as in `handlers[name](request)`."""
        return url.lower().startswith(("https://", "http://"))


def _literal_markers(state: StateInline, silent: bool) -> bool:
    """Only asterisks around whole words are emphasis, so `__init__`, `a*b*c` and `/* this */` stay."""
    run = _MARKERS.match(state.src, state.pos, state.posMax)
    if not run or _OPENING.match(state.src, state.pos) or _CLOSING.match(state.src, state.pos):
        return False
    if not silent:
        state.pending += run[0]
    state.pos = run.end()
    return True


def _heading(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """One `#` directly above another line is a comment in code."""
    alone = start + 1 >= end or state.isEmpty(start + 1)
    marked = state.src.startswith("##", state.bMarks[start] + state.tShift[start])
    return (alone or marked) and heading(state, start, end, silent)


def _unfenced_code(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A diff, or a paragraph with an indented line, is code. CommonMark would strip what gives it its meaning."""
    is_diff = _DIFF.match(state.src, state.bMarks[start] + state.tShift[start])
    is_indented = not _starts_block(state, start, end) and _has_indented_line(state, start, end)
    if not (is_diff or is_indented or state.level >= _MAX_DEPTH):
        return False
    last = start
    for line in range(start + 1, end):
        if state.isEmpty(line):
            continue
        indent = state.sCount[line] - state.blkIndent
        fence = state.src.startswith(("```", "~~~"), state.bMarks[line] + state.tShift[line])
        if indent < 0 or (indent < 2 and (fence or line > last + 1)):
            break
        last = line
    state.line = last + 1
    state.push("fence", "code", 0).content = state.getLines(start, state.line, state.blkIndent, False) + "\n"
    return True


def _has_indented_line(state: StateBlock, start: int, end: int) -> bool:
    for line in range(start, end):
        if line > start and (state.isEmpty(line) or _starts_block(state, line, end)):
            break
        if state.sCount[line] - state.blkIndent >= 2:
            return True
    return False


def _starts_block(state: StateBlock, line: int, end: int) -> bool:
    return any(rule(state, line, end, True) for rule in state.md.block.ruler.getRules("paragraph"))


_PARSER = _Parser("commonmark", {"html": False}).disable(
    ["html_block", "html_inline", "image", "reference", "entity", "escape", "lheading", "hr"]
)
_PARSER.inline.ruler.before("emphasis", "literal_markers", _literal_markers)
_PARSER.block.ruler.at("heading", _heading, {"alt": ["paragraph", "blockquote"]})
_PARSER.block.ruler.before("code", "unfenced_code", _unfenced_code)


def parse(text: str) -> SyntaxTreeNode:
    tokens = _PARSER.parse(text)
    for token in tokens:
        _limit_emphasis(token.children or [])
    return SyntaxTreeNode(tokens)


def _limit_emphasis(tokens: list[Token]) -> None:
    """The library nests emphasis without limit, and a tree is walked by recursion."""
    depth = 0
    for token in tokens:
        if token.tag in ("em", "strong"):
            depth += token.nesting
            if depth + (token.nesting < 0) > _MAX_DEPTH:
                token.type, token.nesting, token.content = "text", 0, token.markup


def has_markup(text: str) -> bool:
    return any(node.type not in ("root", "paragraph", "inline", "text", "softbreak") for node in parse(text).walk())


def link_details(link: SyntaxTreeNode) -> str:
    """What follows a link's words, so that an approver reads where it leads. Empty if the words say so."""
    address, title = str(link.attrs["href"]), link.attrs.get("title")
    if title:
        return f" ({address} “{title}”)"
    return "" if [each.content for each in link.children] == [address] else f" ({address})"
