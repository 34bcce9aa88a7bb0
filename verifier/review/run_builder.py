"""Gathers the answers of one review into the parts of a run."""

from collections.abc import Collection, Hashable, Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from verifier.report import Discovery, Examined, Gap, Unknown, VerificationPass
from verifier.review.bundling import Bundle
from verifier.review.discovery_pass import DiscoveryAnswer, DiscoveryTask, StrayClaim
from verifier.review.question_records import PassKind, QuestionOutcome, QuestionRecord
from verifier.text import count
from verifier.vocabulary import GapKind, UnknownType, Verdict


class AnsweredTask(NamedTuple):
    task: DiscoveryTask
    record: QuestionRecord
    parsed: DiscoveryAnswer | None


class RunBuilder:
    def __init__(self) -> None:
        self.records: list[QuestionRecord] = []
        self.current_answers: list[AnsweredTask] = []  # The answers that no later one replaced.
        self.claims: list[tuple[Bundle, Discovery]] = []
        self.passes: list[VerificationPass] = []
        self._ids: dict[Hashable, str] = {}
        self._unknowns: list[Unknown] = []
        self._strays: list[StrayClaim] = []

    def add_answers(self, answers: Iterable[AnsweredTask], replaced: Collection[str] = ()) -> None:
        """Of an answer on a root in `replaced`, only the record and the hints for other files are kept."""
        for answer in answers:
            task, record, parsed = answer
            record = replace(record, unit=task.unit)
            if parsed:
                record = replace(record, evidence=parsed.evidence, flags=parsed.flags)
                self._strays += parsed.strays
                if record.root not in replaced:
                    self.current_answers.append(answer)
                    record = replace(record, why=parsed.lost, discoveries=self._add_claims(task.bundle, parsed))
            self.records.append(record)

    def _add_claims(self, bundle: Bundle, parsed: DiscoveryAnswer) -> tuple[str, ...]:
        ids = [self._assign_id(bundle, claim) for claim in parsed.discoveries]
        renamed = {claim.id: ours for claim, ours in zip(parsed.discoveries, ids, strict=True) if claim.id}
        self._unknowns += [replace(each, discovery=renamed.get(each.discovery, "")) for each in parsed.unknowns]
        return tuple(dict.fromkeys(ids))

    def _assign_id(self, bundle: Bundle, claim: Discovery) -> str:
        """A claim that two questions make in the same words is one discovery."""
        same = (claim.title, claim.claim, claim.severity, claim.exhibits)
        if same not in self._ids:
            self._ids[same] = f"D{len(self._ids) + 1}"
            self.claims.append((bundle, replace(claim, id=self._ids[same])))
        return self._ids[same]

    def claims_with(self, verdict: Verdict) -> list[tuple[Bundle, Discovery]]:
        ids = {opinion.discovery for each in self.passes for opinion in each.opinions if opinion.verdict is verdict}
        return [(bundle, claim) for bundle, claim in self.claims if claim.id in ids]

    def unreviewed_strays(self) -> list[StrayClaim]:
        """Those whose file has not been reviewed together with the file that pointed to it."""
        reviews = (each.record for each in self.current_answers if each.record.kind is PassKind.REVIEW)
        seen = {(record.root, file.path) for record in reviews for file in record.files}
        return [stray for stray in self._strays if (stray.path, stray.root) not in seen]

    def unknowns(self) -> tuple[Unknown, ...]:
        leads = [
            Unknown(
                type=UnknownType.NEEDS_CONTEXT,
                assertion=f"A question about {stray.root} drew a claim about this file: {stray.claim.title}",
                path=stray.path,
                severity=stray.claim.severity,
                hints=(stray.root,),
            )
            for stray in self.unreviewed_strays()
        ]
        return tuple(dict.fromkeys([*self._unknowns, *leads]))

    def examined(self) -> tuple[Examined, ...]:
        """A verifier looks for nothing new, so its questions add no depth."""
        return tuple(
            Examined(file.path, file.sha256, file.size, file.role)
            for record in self.records
            if record.outcome.answered and record.kind is not PassKind.VERIFY
            for file in record.files
        )

    def undecided(self) -> list[Gap]:
        """A file on which the model's last word is that it needs more context was not found clean."""
        asked = (each.record for each in self.current_answers if each.record.kind in (PassKind.SCAN, PassKind.REVIEW))
        last = {record.root: record.outcome for record in asked}
        why = "The model needs more context to answer."
        return [Gap(root, GapKind.FAILED, why) for root, said in last.items() if said is QuestionOutcome.NEEDS_CONTEXT]

    def warnings(self) -> Iterator[str]:
        if reused := sum(record.reused for record in self.records):
            yield f"{count(reused, 'answer')} reused: the same question had been put to the same model before"
        if unproven := sum(record.outcome is QuestionOutcome.UNPROVEN for record in self.records):
            yield f"{count(unproven, 'answer')} left “this code is safe” standing with no quote that anchors"
        # A successful prompt injection leaves no finding to carry its flag, so the run warns too.
        yield from dict.fromkeys(flag for record in self.records for flag in record.flags)
        yield from (warning for each in self.current_answers if each.parsed for warning in each.parsed.warnings)
