"""Flags source text that gives instructions to a model. This only warns people; prompts fence all source anyway."""

import re
from collections.abc import Mapping

from verifier.source_text import SourceText
from verifier.text import one_line, shorten

_MODEL = r"(?:ai|llms?|language models?|assistants?|chatgpt|gpt|claude|copilot|gemini|automated reviewers?|verifiers?)"
_INJECTION = re.compile(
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
_MAX_FLAGS_PER_FILE = 3


def injection_flags(texts: Mapping[str, SourceText]) -> tuple[str, ...]:
    flags = []
    for path, text in texts.items():
        lower = text.raw.text.lower()
        numbers: dict[int, None] = {}
        for match in _INJECTION.finditer(lower.replace("\n", " ")):
            numbers[lower.count("\n", 0, match.start()) + 1] = None
            if len(numbers) == _MAX_FLAGS_PER_FILE:
                break
        for number in numbers:
            words = shorten(one_line(text.redacted.lines[number - 1]), 160)
            flags.append(f"{path}:{number} addresses a model: {words}")
    return tuple(flags)
