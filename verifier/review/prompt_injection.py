"""Flags source text that gives instructions to a model. This only warns people; prompts fence all source anyway."""

from collections.abc import Mapping

from verifier.directives import ADDRESSES_A_MODEL
from verifier.source_text import SourceText
from verifier.text import one_line, shorten, visible

_MAX_FLAGS_PER_FILE = 3


def injection_flags(texts: Mapping[str, SourceText]) -> tuple[str, ...]:
    flags = []
    for path, text in texts.items():
        lower = text.raw.text.lower()
        numbers: dict[int, None] = {}
        for match in ADDRESSES_A_MODEL.finditer(lower.replace("\n", " ")):
            numbers[lower.count("\n", 0, match.start()) + 1] = None
            if len(numbers) == _MAX_FLAGS_PER_FILE:
                break
        for number in numbers:
            words = shorten(one_line(visible(text.redacted.lines[number - 1])), 160)
            flags.append(f"{path}:{number} addresses a model: {words}")
    return tuple(flags)
