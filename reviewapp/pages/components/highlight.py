"""Highlights a window of a file, line by line, so that every line keeps its true number."""

import posixpath
import re
from collections.abc import Sequence
from functools import lru_cache
from html import escape
from typing import NamedTuple

from django.utils.safestring import SafeString
from pygments import token
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename
from pygments.lexers.php import PhpLexer

from verifier.report import Lines

_MAX_LEXED_CHARACTERS = 200_000
_MAX_LEXED_LINE = 2000
_CLASSES = (
    (token.Comment, "c"),
    (token.String, "s"),
    (token.Number, "n"),
    (token.Keyword, "k"),
    (token.Operator.Word, "k"),
    (token.Name.Tag, "k"),
    (token.Name.Variable, "v"),
    (token.Name.Function, "f"),
    (token.Name.Class, "f"),
    (token.Name.Builtin, "f"),
    (token.Name.Decorator, "f"),
)


class CodeLine(NamedTuple):
    number: int
    html: SafeString
    cited: bool


def highlight(path: str, lines: Sequence[str], first: int, cited: Sequence[Lines] = ()) -> list[CodeLine]:
    return [
        CodeLine(number, SafeString(html), any(each.start <= number <= each.end for each in cited))
        for number, html in enumerate(_html_lines(path, lines), first)
    ]


def _html_lines(path: str, lines: Sequence[str]) -> list[str]:
    plain, code = [escape(line) for line in lines], "\n".join(lines)
    if len(code) > _MAX_LEXED_CHARACTERS or any(len(line) > _MAX_LEXED_LINE for line in lines):
        return plain
    name = posixpath.basename(path)
    if (lexer := _lexer("x" + posixpath.splitext(name)[1].lower() if "." in name[1:] else name)) is None:
        return plain
    opening = _lexer_preamble(code, lexer)
    html, texts = [""], [""]
    for kind, value in lexer.get_tokens(opening + code + "\n"):
        style = _css_class(kind)
        for position, piece in enumerate(value.split("\n")):
            if position:
                html.append("")
                texts.append("")
            html[-1] += f'<b class="{style}">{escape(piece)}</b>' if style and piece.strip() else escape(piece)
            texts[-1] += piece
    skipped = opening.count("\n")
    # What is shown must be the source's own text, whatever the lexer made of it.
    return html[skipped:-1] if texts[skipped:-1] == list(lines) else plain


def _lexer_preamble(code: str, lexer: Lexer) -> str:
    """Lines that put the lexer in the state in which a fragment starts: in PHP, in a comment, in a docstring."""
    opening = ""
    if isinstance(lexer, PhpLexer) and not re.match(r"(?s)(?:(?!\?>).)*?<\?(?:php|=)", code):
        opening = "<?php\n"
    if re.match(r"(?s)(?:(?!/\*).)*?(?:^|\s)\*/", code) and lexer.name != "Python":
        return opening + "/*\n"
    if lexer.name == "Python" and (before := re.match(r'(?s)((?:(?!""").)*?)"""[ \t]*(?:\n|$)', code)):
        return "" if re.search(r"(?:^|[:=(,]|\b[rfb])\s*$", before[1]) else '"""\n'
    return opening


@lru_cache(maxsize=256)
def _lexer(name: str) -> Lexer | None:
    kind = PhpLexer if name in ("x.php", "x.inc", "x.phtml") else find_lexer_class_for_filename(name)
    return kind(stripnl=False) if kind else None


@lru_cache(maxsize=512)
def _css_class(kind: tuple[str, ...]) -> str:
    return next((style for family, style in _CLASSES if kind[: len(family)] == family), "")
