"""Text that a person typed, made ready to store."""

from findings.errors import Refused
from verifier import limits
from verifier.masking.redaction import redact
from verifier.text import storable, unify_newlines


def clean_user_text(text: str) -> str:
    """A person's words, as the ledger keeps them."""
    if len(text) > limits.PROSE_CHARACTERS:
        raise Refused(f"The text has {len(text):,} characters; the limit is {limits.PROSE_CHARACTERS:,}.")
    return redact(unify_newlines(storable(text)).strip())


def require_text(text: str, refusal: str) -> str:
    if not text.strip():
        raise Refused(refusal)
    return text
