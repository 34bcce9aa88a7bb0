"""Finds the comments and annotations that may tell a tool to pass over code, however far from that code they stand.

Every tool has its own, so there is no list of them: a comment counts unless it reads as plain prose.
"""

import re

from verifier.code_tokens import CodeTokens

_WORD = r"[^\W\d_][^\W\d_A-Z]*+"
# Two plain words after the comment's sign, or one with a full stop. `ruff: noqa` and `eslint-disable` do not begin so.
_PROSE = re.compile(rf"[#/*<!\-\s]*+(?:{_WORD}\.|(?:(?:TODO|FIXME|NOTE):?|{_WORD},?) [^\W\d_]++[,.]?)(?:\s|\Z)")
# What a directive with a reason says, and what talks a model out of a claim.
_SILENCING = re.compile(
    r"\bno(?!(?:t|te|tes|tice|thing|w|ne|nce|nces|de|des|rmal\w*|r|body)\b)\w\w|disabl|enabl|ignor|suppress|skip"
    r"|generated|lgtm|allow\(|warning|false.positive|\bsafe\b|\btrusted|reviewer|do not (?:report|flag)|@\w+-",
    re.IGNORECASE,
)
# Read from the text, so it holds where the tokeniser misreads a language, and for `@SuppressWarnings` and `#pragma`.
_AFTER_SIGN = re.compile(r"[#@/<\[-](?:(?<=[#@])|(?<=/)[/*]|(?<=<)!--|(?<=-)-|(?<=\[)(?=[\w.: ]{0,60}Suppress)).*")


def find_directives(text: str, code: CodeTokens) -> list[tuple[int, str]]:
    """Each with its line, in order, and without its spacing."""
    found = {(line, each) for line, each in code.comments if not _PROSE.match(each) or _SILENCING.search(each)}
    line, position = 1, 0
    for rest in _AFTER_SIGN.finditer(text):
        if _SILENCING.search(rest[0]):
            line += text.count("\n", position, position := rest.start())
            found.add((line, rest[0]))
    return sorted({(line, "".join(each.split())) for line, each in found})
