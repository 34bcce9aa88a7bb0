"""What can close an unknown. Each proof names the types of question that it settles."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar

from django.contrib.auth.models import User
from msgspec import to_builtins

from findings.ledger.answer_data import AnswerData
from findings.ledger.event_data import EventData
from findings.models import Run, Unknown
from findings.models.runtime import RuntimeResult
from findings.models.unknowns import UnknownEvent
from findings.vocabulary import UnknownAction, UnknownState
from verifier.probes.vocabulary import ProbeVerdict
from verifier.review.question_records import BundleFile, QuestionOutcome, QuestionRecord
from verifier.vocabulary import UnknownType


class ResultData(EventData, frozen=True):
    result: int  # A `RuntimeResult`'s id.


class FiledFindingData(EventData, frozen=True):
    finding: int


class SupersedeData(EventData, frozen=True):
    files: tuple[BundleFile, ...] = ()  # What a rerun read. Empty if a run only did not raise the question.


class Proof(ABC):
    settles: ClassVar[tuple[UnknownType, ...]] = ()
    state: ClassVar[UnknownState] = UnknownState.ANSWERED

    def objection(self, unknown: Unknown) -> str:
        """Why it does not apply to this unknown of a type that it settles; empty if it does."""
        return "" if unknown.is_open else f"is {unknown.state}. Reopen it first."

    @property
    @abstractmethod
    def answer(self) -> str: ...

    @abstractmethod
    def event(self, unknown: Unknown) -> UnknownEvent:
        """Not stored yet, and without its unknown."""


@dataclass(frozen=True)
class WrittenAnswer(Proof):
    settles = (UnknownType.NEEDS_CONTEXT, UnknownType.OUTSIDE_BOUNDARY)
    by: User
    text: str  # As `clean_user_text` returned it.
    rests_on: AnswerData = field(default_factory=AnswerData)

    @property
    def answer(self) -> str:
        return self.text

    def event(self, unknown: Unknown) -> UnknownEvent:
        summary, data = f"answered {unknown.name}", to_builtins(self.rests_on)
        return UnknownEvent(step=UnknownAction.ANSWER, by=self.by, summary=summary, reason=self.text, data=data)


@dataclass(frozen=True)
class RecordedResult(Proof):
    settles = (UnknownType.NEEDS_RUNTIME_TEST,)
    result: RuntimeResult

    def objection(self, unknown: Unknown) -> str:
        """A test that is done takes further results."""
        return "" if self.result.unknown_id == unknown.pk else "is not the test of this result."

    @property
    def answer(self) -> str:
        caveat = "" if self.result.probes_digest else ", with no probes fixed beforehand"
        return f"{ProbeVerdict(self.result.outcome).label}{caveat}."

    def event(self, unknown: Unknown) -> UnknownEvent:
        return UnknownEvent(
            step=UnknownAction.RESULT,
            by=self.result.by,
            summary=f"recorded a result of {unknown.name}: {self.answer.lower().removesuffix('.')}",
            reason=self.result.notes,
            data=to_builtins(ResultData(self.result.pk)),
        )


@dataclass(frozen=True)
class FiledFinding(Proof):
    settles = (UnknownType.NEEDS_CONTEXT,)
    by: User
    finding_id: int

    @property
    def answer(self) -> str:
        return f"Filed as finding #{self.finding_id}."

    def event(self, unknown: Unknown) -> UnknownEvent:
        summary, data = f"filed finding #{self.finding_id} from {unknown.name}", FiledFindingData(self.finding_id)
        return UnknownEvent(step=UnknownAction.FILE, by=self.by, summary=summary, data=to_builtins(data))


@dataclass(frozen=True)
class RerunAnswer(Proof):
    """A model reviewed the unknown's file again, with more source."""

    settles, state = (UnknownType.NEEDS_CONTEXT,), UnknownState.SUPERSEDED
    run: Run
    record: QuestionRecord

    def objection(self, unknown: Unknown) -> str:
        """The rerun's own run may just have superseded it, by not raising it."""
        if self.record.why or self.record.outcome not in (QuestionOutcome.CLEAN, QuestionOutcome.FINDINGS):
            return "got no answer from the rerun."
        if unknown.raised_by_id or unknown.finding_id:
            return "is for a person to close."
        return "is answered." if unknown.state == UnknownState.ANSWERED else ""

    @property
    def summary(self) -> str:
        context = ", ".join(file.path for file in self.record.files[1:]) or "no other file"
        return f"reviewed {self.record.root} again, with {context}. Its answer: {self.record.outcome.label.lower()}."

    @property
    def answer(self) -> str:
        return f"Run {self.run.pk} {self.summary}"

    def event(self, unknown: Unknown) -> UnknownEvent:
        data = to_builtins(SupersedeData(self.record.files))
        return UnknownEvent(step=UnknownAction.SUPERSEDE, run=self.run, summary=self.summary, data=data)


@dataclass(frozen=True)
class NotRaisedAgain(Proof):
    """The tool that asked examined the same place again."""

    settles, state = tuple(UnknownType), UnknownState.SUPERSEDED
    summary: ClassVar[str] = "looked at this again and did not raise it."
    run: Run

    def objection(self, unknown: Unknown) -> str:
        return "is for a person to close." if unknown.raised_by_id else super().objection(unknown)

    @property
    def answer(self) -> str:
        return f"Run {self.run.pk} {self.summary}"

    def event(self, unknown: Unknown) -> UnknownEvent:
        return UnknownEvent(step=UnknownAction.SUPERSEDE, run=self.run, summary=self.summary)


@dataclass(frozen=True)
class UndoneRequest(Proof):
    settles, state = tuple(UnknownType), UnknownState.SUPERSEDED
    by: User

    def objection(self, unknown: Unknown) -> str:
        worked_on = unknown.events.exclude(step=UnknownAction.RAISE).exists()
        return "has been worked on." if worked_on else super().objection(unknown)

    @property
    def answer(self) -> str:
        return "The request was undone."

    def event(self, unknown: Unknown) -> UnknownEvent:
        return UnknownEvent(step=UnknownAction.UNDO, by=self.by, summary="undid the request")


@dataclass(frozen=True)
class RunSetAside(Proof):
    """The run that raised it, or raised it again, was a mistake."""

    settles: ClassVar[tuple[UnknownType, ...]] = tuple(UnknownType)
    state: ClassVar[UnknownState] = UnknownState.SUPERSEDED
    run: Run
    by: User
    reason: str
    text: str  # The answer that it had before that run, if any.

    @property
    def answer(self) -> str:
        return self.text

    def event(self, unknown: Unknown) -> UnknownEvent:
        summary = f"set run {self.run.pk} aside, which closes it"
        return UnknownEvent(step=UnknownAction.UNDO, by=self.by, summary=summary, reason=self.reason)


@dataclass(frozen=True)
class RestoredAnswer(RunSetAside):
    """The run whose source outdated the answer was a mistake."""

    settles, state = WrittenAnswer.settles, UnknownState.ANSWERED

    def objection(self, unknown: Unknown) -> str:
        return "" if unknown.outdated else "has no answer that a run outdated."
