"""Turns the excerpts in an export back into exhibits that can be anchored."""

from verifier.json_value import Json
from verifier.published_advisory import quotes_in
from verifier.readers import loose
from verifier.report import Exhibit, Lines, Tool
from verifier.vocabulary import Role

TOOL = Tool("Proofdesk")
_REST = "More of the exhibit before, whose text a mask divides."


def split_at_masks(role: Json, path: Json, lines: Lines | None, text: str, sha256: Json) -> list[Exhibit]:
    """One exhibit; or, where masks divide its text, one for each stretch, so that every character is proved."""
    quotes: list[tuple[Lines | None, str]] = [*quotes_in(text, lines)] if lines else [(None, text)]
    first = loose.word(Role, role) or Role.CONTEXT
    return [
        Exhibit(
            Role.CONTEXT if later else first,
            loose.path(path),
            at,
            quote,
            _REST if later else "",
            sha256=loose.sha256(sha256),
        )
        for later, (at, quote) in enumerate(quotes or [(lines, "")])
    ]
