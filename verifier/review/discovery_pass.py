"""The pass that looks for flaws. Scans, reviews, deep reviews and second looks differ only in prompt and subject."""

import json
from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from verifier.json_value import Json
from verifier.masking.claimed_secrets import claims_a_secret
from verifier.passes.question import ModelQuestion, NoAnswer
from verifier.readers import loose
from verifier.readers.loose import BadResult
from verifier.readers.runfile import read_discovery, read_unknown
from verifier.readers.sizes import check_discovery, check_unknown
from verifier.report import Discovery, Unknown
from verifier.review import schemas
from verifier.review.bundling import Bundle
from verifier.review.exhibit_binding import bind_exhibit, locate_exhibit
from verifier.review.inventory import SourceInventory
from verifier.review.prompt_builder import PromptBuilder, claims_text, read_pinned
from verifier.review.prompt_injection import injection_flags
from verifier.review.question_records import FileLines, QuestionOutcome
from verifier.review.secret_masking import ClaimedSecretMasker
from verifier.source_text import SourceText
from verifier.vocabulary import Role, UnknownType


class DiscoveryTask(Struct, frozen=True):
    bundle: Bundle
    unit: str = ""
    subject: str | Discovery = ""
    fault: str = ""  # Why its bundle could not be made. It then fails without being asked.


class StrayClaim(Struct, frozen=True):
    """A claim that cites nothing in the root. It is a hint for the file that it does cite."""

    path: str
    root: str
    claim: Discovery


class DiscoveryAnswer(Struct, frozen=True, kw_only=True):
    conclusion: QuestionOutcome
    discoveries: tuple[Discovery, ...] = ()  # Still with the model's own ids.
    unknowns: tuple[Unknown, ...] = ()
    hints: tuple[str, ...] = ()
    strays: tuple[StrayClaim, ...] = ()
    sinks: tuple[FileLines, ...] = ()
    evidence: tuple[FileLines, ...] = ()
    flags: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    lost: str = ""  # Why a part of the answer could not be read.


class DiscoveryPass:
    def __init__(self, inventory: SourceInventory, prompt_builder: PromptBuilder) -> None:
        self._inventory = inventory
        self.prompt_builder = prompt_builder

    def ask(self, item: DiscoveryTask) -> ModelQuestion:
        if item.fault:
            raise NoAnswer(item.fault)
        texts = read_pinned(self._inventory.source, item.bundle)
        subject = item.subject if isinstance(item.subject, str) else claims_text([item.subject], texts)
        return self.prompt_builder.question(item.bundle, texts, subject)

    def read(self, item: DiscoveryTask, answer: dict[str, Json]) -> DiscoveryAnswer:
        bundle = item.bundle
        texts = read_pinned(self._inventory.source, bundle)
        stated = loose.word(QuestionOutcome, answer.get("outcome"))
        if stated is None or stated not in schemas.OUTCOMES:
            raise NoAnswer(f"the answer's outcome is none of {', '.join(schemas.OUTCOMES)}")
        warnings: list[str] = []
        claims, unknowns, lost = _parse_claims(answer, warnings)
        if (lost or stated is QuestionOutcome.FINDINGS) and not claims and not unknowns:
            raise NoAnswer(lost or "the answer says that there are findings, and holds none")
        flags = injection_flags(texts)
        discoveries, strays = [], []
        for claim in claims:
            bound = replace(self._bind_claim(claim, bundle, texts), flags=flags)
            if other := self._other_cited_file(claim, bundle.root):
                strays.append(StrayClaim(other, bundle.root, bound))
            else:
                discoveries.append(bound)
        hints = tuple(map(loose.path, loose.texts(answer.get("hints"))))
        unsure = stated is QuestionOutcome.NEEDS_CONTEXT or loose.flag(answer.get("context_complete")) is False
        if unsure and not unknowns and (stated is QuestionOutcome.NEEDS_CONTEXT or not claims):
            assertion = f"{bundle.root} cannot be judged without {', '.join(hints) or 'more of the source'}."
            unknowns.append(Unknown(type=UnknownType.NEEDS_CONTEXT, assertion=assertion))
        unknowns = [_bind_unknown(unknown, bundle, hints) for unknown in unknowns]
        conclusion = (
            QuestionOutcome.FINDINGS
            if discoveries
            else QuestionOutcome.NEEDS_CONTEXT
            if unknowns
            else QuestionOutcome.CLEAN
        )
        evidence: tuple[FileLines, ...] = ()
        if conclusion is QuestionOutcome.CLEAN and self.prompt_builder.schema is schemas.REFUTATION:
            cited = read_discovery({"title": "It holds", "exhibits": answer.get("evidence")}, warnings.append)
            evidence = _anchored_locations([self._bind_claim(cited, bundle, texts)], texts)
            conclusion = QuestionOutcome.HELD if evidence else QuestionOutcome.UNPROVEN
        return DiscoveryAnswer(
            conclusion=conclusion,
            discoveries=tuple(discoveries),
            unknowns=tuple(unknowns),
            hints=tuple(dict.fromkeys([*hints, *(hint for unknown in unknowns for hint in unknown.hints)])),
            strays=tuple(strays),
            sinks=_anchored_locations(discoveries, texts, Role.SINK),
            evidence=evidence,
            flags=flags,
            warnings=tuple(f"{bundle.root}: {warning}" for warning in warnings),
            lost=lost,
        )

    def storable(self, item: DiscoveryTask, answer: dict[str, Json]) -> bool:
        claims = _parse_claims(answer, [])[0] + ([] if isinstance(item.subject, str) else [item.subject])
        if not any(claims_a_secret("", claim) for claim in claims):
            return True
        secrets = ClaimedSecretMasker(("", claim) for claim in claims).secrets(
            read_pinned(self._inventory.source, item.bundle)
        )
        written = json.dumps(answer)
        return not any(json.dumps(secret)[1:-1] in written for secret in secrets)

    def _other_cited_file(self, claim: Discovery, root: str) -> str:
        """The file that the claim cites instead of the root. Empty if it cites the root, or no file that exists."""
        if any(exhibit.path == root for exhibit in claim.exhibits):
            return ""
        sinks_first = sorted(claim.exhibits, key=lambda exhibit: exhibit.role is not Role.SINK)
        return next((exhibit.path for exhibit in sinks_first if exhibit.path in self._inventory.source.sizes), "")

    def _bind_claim(self, claim: Discovery, bundle: Bundle, texts: Mapping[str, SourceText]) -> Discovery:
        exhibits = tuple(bind_exhibit(exhibit, bundle, texts, self._inventory) for exhibit in claim.exhibits)
        return replace(claim, root=bundle.root, component=bundle.part.component, exhibits=exhibits)


def _parse_claims(answer: dict[str, Json], warnings: list[str]) -> tuple[list[Discovery], list[Unknown], str]:
    claims, unknowns, lost = [], [], ""
    for item in loose.sequence(answer.get("discoveries")):
        try:
            claims.append(check_discovery(read_discovery(item, warnings.append)))
        except BadResult as fault:
            lost = f"a discovery in the answer {fault}"
    for item in loose.sequence(answer.get("unknowns")):
        try:
            unknowns.append(check_unknown(read_unknown(item)))
        except BadResult as fault:
            lost = f"an unknown in the answer {fault}"
    return claims, unknowns, lost


def _bind_unknown(unknown: Unknown, bundle: Bundle, hints: tuple[str, ...]) -> Unknown:
    """Only `needs_context` asks for files: more local source cannot answer the others."""
    wanted = (unknown.hints or hints) if unknown.type is UnknownType.NEEDS_CONTEXT else ()
    return replace(unknown, path=bundle.root, component=bundle.part.component.name, hints=wanted)


def _anchored_locations(
    claims: list[Discovery], texts: Mapping[str, SourceText], role: Role | None = None
) -> tuple[FileLines, ...]:
    exhibits = (exhibit for claim in claims for exhibit in claim.exhibits if role in (None, exhibit.role))
    return tuple(
        FileLines(exhibit.path, lines) for exhibit in exhibits if (lines := locate_exhibit(exhibit, texts).lines)
    )
