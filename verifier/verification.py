"""Validates a verifier's verdicts, caps their severities, and rates its independence from the claim's author."""

import re
from collections import Counter
from collections.abc import Mapping

from msgspec import Struct

from verifier.report import VerificationPass
from verifier.vocabulary import FailedGate, Independence, Severity, Verdict

_FAMILIES = {
    "anthropic": r"claude|anthropic|opus|sonnet|haiku",
    "openai": r"gpt|openai/o\d|^o\d|codex",
    "google": r"gemini|gemma",
    "deepseek": r"deepseek",
    "meta": r"(?<!o)llama",
    "mistral": r"mistral|mixtral|codestral|devstral",
    "alibaba": r"qwen|qwq",
    "xai": r"grok",
    "moonshot": r"kimi",
    "zhipu": r"glm-",
    "microsoft": r"\bphi-?\d",
    "huggingface": r"smollm",
}


class PassRefused(Exception):
    """A pass added, skipped or repeated a claim. None of its verdicts counts."""


class AcceptedVerdict(Struct, frozen=True, kw_only=True, gc=False):
    discovery: str
    verifier: str
    model: str
    independence: Independence
    verdict: Verdict
    severity: Severity | None = None
    attempted_severity: Severity | None = None  # What the verifier asked for, where that was capped.
    confidence: float | None = None
    rationale: str = ""
    missing_preconditions: tuple[str, ...] = ()
    gate: FailedGate | None = None
    prompt: str = ""


def accept_verdicts(
    answer: VerificationPass, claimed: Mapping[str, Severity], author_model: str
) -> list[AcceptedVerdict]:
    """`claimed` gives each discovery's severity by its id."""
    asked = set(claimed if answer.asked is None else answer.asked)
    answered = Counter(opinion.discovery for opinion in answer.opinions)
    faults = {
        "answers for a claim that nobody made": [ref for ref in answered if ref not in asked or ref not in claimed],
        "skips a claim": sorted(asked - set(answered)),
        "repeats a claim": [ref for ref, times in answered.items() if times > 1],
    }
    if named := [f"{fault} ({', '.join(refs[:5])})" for fault, refs in faults.items() if refs]:
        raise PassRefused(f"the pass of verifier {answer.name} was refused whole: it {' and '.join(named)}")
    relation = independence(author_model, answer.model)
    accepted = []
    for opinion in answer.opinions:
        ceiling = claimed[opinion.discovery]
        capped = opinion.severity is not None and opinion.severity.rank > ceiling.rank
        accepted.append(
            AcceptedVerdict(
                discovery=opinion.discovery,
                verifier=answer.name,
                model=answer.model,
                independence=relation,
                verdict=opinion.verdict,
                severity=ceiling if capped else opinion.severity,
                attempted_severity=opinion.severity if capped else None,
                confidence=opinion.confidence,
                rationale=opinion.rationale,
                missing_preconditions=opinion.missing_preconditions,
                gate=opinion.gate,
                prompt=answer.prompt,
            )
        )
    return accepted


def independence(author_model: str, verifier_model: str) -> Independence:
    author, verifier = author_model.strip().lower(), verifier_model.strip().lower()
    if not author or not verifier:
        return Independence.UNKNOWN
    families = _family(author), _family(verifier)
    known_apart = all(families) and families[0] != families[1]
    if _base_model_name(author) == _base_model_name(verifier) and not known_apart:
        return Independence.SAME_MODEL
    if not all(families):
        return Independence.UNKNOWN
    return Independence.OTHER_FAMILY if known_apart else Independence.SAME_FAMILY


def _base_model_name(model: str) -> str:
    """The model's name without its provider prefix, price tier or snapshot date."""
    name = re.sub(r"^(?:[a-z]+\.){1,2}(?=[a-z])|(?:-v\d:\d|:free|:latest)$", "", model.rpartition("/")[2])
    return re.sub(r"[-@](?:\d{4}-?\d{2}-?\d{2}|latest)$", "", name)


def _family(model: str) -> str:
    """By the model's own name first: a proxy puts its route, such as `openai/`, before any vendor's model."""
    for name in (model.rpartition("/")[2], model):
        for family, pattern in _FAMILIES.items():
            if re.search(pattern, name):
                return family
    return model.split("/")[-2] if "/" in model else ""
