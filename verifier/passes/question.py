"""What is asked of a model, and what comes back."""

import hashlib
import json
from dataclasses import dataclass, field
from typing import Any, Protocol

_CHARACTERS_PER_TOKEN = 3.5


@dataclass(frozen=True)
class Endpoint:
    """An OpenAI-compatible server. There is no default: source goes only where the operator says."""

    model: str
    base_url: str
    api_key: str = field(default="", repr=False)
    timeout: float = 300
    max_output_tokens: int = 4096


@dataclass(frozen=True)
class Question:
    instructions: str  # A versioned prompt.
    material: str  # Redacted, and fenced as data.
    schema: dict[str, Any]

    def key(self, endpoint: Endpoint) -> str:
        """The same for an identical question to the same model."""
        parts = [endpoint.model, endpoint.base_url, self.instructions, self.material, self.schema]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()

    @property
    def estimated_tokens(self) -> int:
        return int((len(self.instructions) + len(self.material)) / _CHARACTERS_PER_TOKEN)


@dataclass(frozen=True)
class Reply:
    value: dict[str, Any]
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


class NoAnswer(Exception):
    """The question has no usable answer. That is a `failed` gap, and never clean."""

    def __init__(self, cause: str, *, tokens: int = 0, fatal: bool = False) -> None:
        super().__init__(cause)
        self.tokens = tokens
        self.fatal = fatal  # No other question can succeed either, as with a bad key.


class Answers(Protocol):
    """Answers already paid for. The runner calls this only from the thread that iterates it."""

    def get(self, key: str) -> Reply | None: ...

    def put(self, key: str, reply: Reply) -> None: ...


def fenced(label: str, text: str) -> str:
    """Marks text as data, between lines that the text cannot contain: they hold its own hash."""
    fence = hashlib.sha256(text.encode()).hexdigest()[:16]
    return f"<<<DATA {fence} {json.dumps(label)}\n{text}\nDATA {fence}>>>"
