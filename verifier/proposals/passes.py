"""The two model passes: one proposes a fix, and the other ratifies or rejects it."""

import json
from datetime import date
from pathlib import Path

import msgspec

from verifier.json_value import Json
from verifier.passes.json_schema import STRING, JsonSchema, array_of, object_of, one_of
from verifier.passes.prompt_files import custom_prompt, shipped_prompt
from verifier.passes.question import ModelQuestion, NoAnswer, fenced
from verifier.proposals.values import Citation, ProposalAttempt, ProposalSubject, ProposalVerdict, ProposedFix
from verifier.proposals.vocabulary import ProposalRejectionReason
from verifier.readers import loose
from verifier.review.options import ReviewPolicy
from verifier.review.prompt_builder import PROMPTS as REVIEW_PROMPTS
from verifier.review.prompt_builder import policy_section
from verifier.source_text import normalise
from verifier.verification import independence
from verifier.vocabulary import Severity

PROMPTS = Path(__file__).parent / "prompts"

_CITATIONS = 8
_SHORTEST_QUOTE = 4  # A letter or two occurs anywhere.


class _ProposalPass:
    NAME: str
    SCHEMA: JsonSchema

    def __init__(self, model: str, policy: ReviewPolicy) -> None:
        self.model, self.prompt = model, shipped_prompt(PROMPTS, self.NAME)
        sections = [self.prompt.text, shipped_prompt(REVIEW_PROMPTS, "rules").text]
        if policy.text:
            sections.append(policy_section(custom_prompt(policy.text)))
        self._instructions = "\n\n".join(sections)

    def storable(self, item: ProposalAttempt, answer: dict[str, Json]) -> bool:
        return True  # Both models see only what the ledger holds, which is redacted.

    def _question(self, subject: ProposalSubject, **more: object) -> ModelQuestion:
        facts = {name: value for name, value in msgspec.to_builtins(subject).items() if name != "passages"}
        sections = [fenced("facts", json.dumps(facts))]
        sections += [fenced(f"{each.name}: {each.place}", each.text) for each in subject.passages]
        sections += [fenced(label, json.dumps(value, ensure_ascii=False)) for label, value in more.items()]
        return ModelQuestion(self._instructions, "\n\n".join(sections), self.SCHEMA)


class ProposePass(_ProposalPass):
    NAME = "propose"
    SCHEMA = object_of(
        citations=array_of(object_of(passage=STRING, quote=STRING)),
        rationale=STRING,
        severity=one_of(Severity),
        deadline=STRING,
        fix=STRING,
        fix_version=STRING,
    )

    def ask(self, item: ProposalAttempt) -> ModelQuestion:
        if not item.verdicts:
            return self._question(item.subject)
        why = {"reasons": item.verdicts[-1].reasons, "why_rejected": item.verdicts[-1].rationale}
        return self._question(item.subject, rejected=_proposal_json(item.proposals[-1]) | why)

    def read(self, item: ProposalAttempt, answer: dict[str, Json]) -> ProposedFix:
        if (severity := loose.word(Severity, answer.get("severity"))) is None:
            raise NoAnswer("the proposal names no severity")
        cited = loose.mappings(answer.get("citations"))[:_CITATIONS]
        return ProposedFix(
            severity=severity,
            due_on=_deadline(answer.get("deadline")),
            fix=loose.text(answer.get("fix")),
            fix_version=loose.name(answer.get("fix_version")),
            rationale=loose.text(answer.get("rationale")),
            citations=tuple(_citation(item.subject, each) for each in cited),
            model=self.model,
            prompt=self.prompt.version,
        )


class RatifyPass(_ProposalPass):
    NAME = "ratify"
    SCHEMA = object_of(
        rationale=STRING,
        reasons=array_of(one_of(ProposalRejectionReason)),
        verdict=one_of(["ratify", "reject"]),
    )

    def ask(self, item: ProposalAttempt) -> ModelQuestion:
        return self._question(item.subject, proposal=_proposal_json(item.proposals[-1]))

    def read(self, item: ProposalAttempt, answer: dict[str, Json]) -> ProposalVerdict:
        """An answer that ratifies and also gives a reason to reject is a rejection: doubt goes to a person."""
        verdict = loose.token(answer.get("verdict"))
        if verdict not in ("ratify", "ratified", "reject", "rejected"):
            raise NoAnswer("the second model neither ratified nor rejected the proposal")
        given = [each for each in loose.texts(answer.get("reasons")) if loose.token(each) != "none"]
        reasons = tuple(
            dict.fromkeys(loose.word(ProposalRejectionReason, each) or ProposalRejectionReason.OTHER for each in given)
        )
        return ProposalVerdict(
            reasons=reasons or ((ProposalRejectionReason.OTHER,) if verdict.startswith("reject") else ()),
            rationale=loose.text(answer.get("rationale")),
            model=self.model,
            prompt=self.prompt.version,
            independence=independence(item.proposals[-1].model, self.model),
        )


def _proposal_json(proposed: ProposedFix) -> dict[str, object]:
    return {
        "severity": proposed.severity,
        "deadline": str(proposed.due_on or ""),
        "fix": proposed.fix,
        "fix_version": proposed.fix_version,
        "rationale": proposed.rationale,
        "citations": [{"place": each.place, "quote": each.quote} for each in proposed.citations],
    }


def _deadline(value: Json) -> date | None:
    if loose.token(value) in ("", "none", "null"):
        return None
    if (moment := loose.moment(loose.text(value)[:10])) is None:
        raise NoAnswer("the proposal's deadline is no date")
    return moment.date()


def _citation(subject: ProposalSubject, cited: dict[str, Json]) -> Citation:
    """Searches every passage for the quote. The passage that the model names is only a hint."""
    named, quote = loose.name(cited.get("passage")), normalise(loose.quote(cited.get("quote")))
    texts_present = [
        each for each in subject.passages if len(quote) >= _SHORTEST_QUOTE and quote in normalise(each.text)
    ]
    best = next(
        (each for each in texts_present if each.name == named.partition(":")[0]), next(iter(texts_present), None)
    )
    return Citation(best.place if best else named, quote, found=best is not None)
