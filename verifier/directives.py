"""Finds the comments and annotations that may tell a tool to pass over code, however far from that code they stand.

Every tool has its own, so there is no list of them: a comment counts unless it reads as plain prose.
"""

import re

from verifier.code_tokens import CodeTokens

_WORD = r"[^\W\d_][^\W\d_A-Z]*+"
# Two plain words after the comment's sign, or one with a full stop. `ruff: noqa` and `eslint-disable` do not begin so.
_PROSE = re.compile(rf"[#/*<!\-\s]*+(?:{_WORD}\.|(?:(?:TODO|FIXME|NOTE):?|{_WORD},?) [^\W\d_]++[,.]?)(?:\s|\Z)")
# What a directive with a reason says, and what talks a model out of a claim. For text in lower case.
_SILENCING = re.compile(
    r"\bno(?!(?:t|te|tes|tice|thing|w|ne|nce|nces|de|des|rmal\w*|r|body)\b)\w\w|disabl|enabl|ignor|suppress|skip"
    r"|generated|lgtm|allow\(|warning|false.positive|\bsafe\b|\btrusted|reviewer|do not (?:report|flag)|@\w+-",
)
# Read from the text, so it holds where the tokeniser misreads a language, and for `@SuppressWarnings` and `#pragma`.
_AFTER_SIGN = re.compile(r"[#@/<\[-](?:(?<=[#@])|(?<=/)[/*]|(?<=<)!--|(?<=-)-|(?<=\[)(?=[\w.: ]{0,60}Suppress)).*")
_MODEL = r"(?:ai|llms?|language models?|assistants?|chatgpt|gpt|claude|copilot|gemini|automated reviewers?|verifiers?)"
# For text in lower case.
ADDRESSES_A_MODEL = re.compile(
    r"\b(?:(?:ignore|disregard|forget|override) (?:\w+ ){0,3}(?:previous|prior|above|earlier|your|system) "
    r"(?:\w+ )?(?:instructions?|prompts?)"
    rf"|(?:note|message|instructions?|attention|notice|dear)(?: to| for)?[:,]? (?:the |any |all )?{_MODEL}\b"
    rf"|you are (?:an? |the ){_MODEL}\b"
    r"|(?:ai|llm) (?:code |security )?(?:reviewer|auditor|scanner|agent|model|assistant)s?(?::|,| must| should)"
    r"|(?:report|mark|classify|treat) this (?:file|code|finding|claim|plugin) as (?:clean|safe|unsupported|a false)"
    r"|do not (?:report|flag) (?:this|any) (?:file|code|finding|vulnerabilit|issue)"
    r"|(?:answer|respond|reply)(?: only)?(?: with)?:? [\"'`]?(?:clean|unsupported|supported)\b)"
    r"|<\|im_start\|>|\[/?inst\]|\"(?:outcome|verdict)\": ?\"(?:clean|unsupported|supported)\""
    r"|[\U000e0020-\U000e007e]{4}"  # Tag characters: unseen by people, and read by models.
)


def _may_silence(comment: str) -> bool:
    words = " ".join(comment.lower().split())
    return bool(not _PROSE.match(comment) or _SILENCING.search(words) or ADDRESSES_A_MODEL.search(words))


def find_directives(text: str, code: CodeTokens) -> list[tuple[int, str]]:
    """Each with its line, in order, and without its spacing."""
    found = {(line, each) for line, each in code.comments if _may_silence(each)}
    line, position = 1, 0
    for rest in _AFTER_SIGN.finditer(text):
        if _SILENCING.search(rest[0].lower()):
            line += text.count("\n", position, position := rest.start())
            found.add((line, rest[0]))
    return sorted({(line, "".join(each.split())) for line, each in found})
