"""The pass runner: puts one question for each item, within a budget, and accounts for every item."""

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from verifier.json_value import Json
from verifier.passes.answer_trimming import has_cut_words
from verifier.passes.question import AnswerCache, Endpoint, ModelQuestion, ModelReply, NoAnswer
from verifier.vocabulary import GapKind

ItemT = TypeVar("ItemT")
ResultT = TypeVar("ResultT")
_In = TypeVar("_In", contravariant=True)
_Out = TypeVar("_Out", covariant=True)

_OUTAGES_IN_A_ROW = 10  # Each has had its retries. Without a limit a dead server would be tried for every file.


class ModelPass(Protocol[_In, _Out]):
    """One kind of question. `ask` or `read` raises `NoAnswer` to fail that item alone."""

    def ask(self, item: _In) -> ModelQuestion: ...

    def read(self, item: _In, answer: dict[str, Json]) -> _Out: ...

    def storable(self, item: _In, answer: dict[str, Json]) -> bool:
        """False for an answer that reveals a secret, which must not be cached."""


@dataclass(frozen=True)
class PassOutcome(Generic[ItemT, ResultT]):
    """A result, or else the gap that the item leaves and why."""

    item: ItemT
    result: ResultT | None = None
    gap: GapKind | None = None
    why: str = ""
    tokens: int = 0  # Spent in this run: 0 for a cached answer. A failure can cost tokens too.
    seconds: float = 0
    reused: bool = False
    key: str = ""  # The question's cache key, if there was a question.


@dataclass
class TokenBudget:
    """Shared by all the passes of one run."""

    limit: int | None = None
    spent: int = 0
    reserved: int = 0  # Estimates for the questions under way.

    def allows(self, tokens: int) -> bool:
        return self.limit is None or self.spent + self.reserved + tokens <= self.limit


class PassRunner:
    def __init__(
        self,
        endpoint: Endpoint,
        *,
        answers: AnswerCache | None = None,
        again: bool = False,
        budget: TokenBudget | None = None,
        concurrency: int = 4,
        cancelled: Callable[[], bool] = lambda: False,
    ) -> None:
        """With `again`, no stored answer is reused, and the new ones are stored as usual."""
        from verifier.passes.client import (
            ModelClient,  # `openai` takes a second to import, and planning never needs it.
        )

        self.endpoint = endpoint
        self.budget = budget or TokenBudget()
        self.stopped = ""  # Why no more questions are asked.
        self._client = ModelClient(endpoint)
        self._answers = answers
        self._again = again
        self._concurrency = concurrency
        self._cancelled = cancelled
        self._outages = 0

    def close(self) -> None:
        self._client.close()

    def run(
        self, model_pass: ModelPass[ItemT, ResultT], items: Iterable[ItemT]
    ) -> Iterator[PassOutcome[ItemT, ResultT]]:
        """Exactly one outcome for each item, as they finish. Only the calls to the model leave this thread."""
        in_flight: dict[Future[ModelReply], tuple[ItemT, ModelQuestion, float]] = {}

        def collect(timeout: float | None = None) -> list[PassOutcome[ItemT, ResultT]]:
            # All are stored before any is handed on, so a consumer that fails loses no paid answer.
            done = wait(in_flight, timeout, FIRST_COMPLETED).done
            return [self._finish(model_pass, *in_flight.pop(future), future) for future in done]

        pool = ThreadPoolExecutor(self._concurrency)
        try:
            for item in items:
                yield from collect(None if len(in_flight) >= self._concurrency else 0)
                prepared = self._begin(model_pass, item)
                if not isinstance(prepared, ModelQuestion):
                    yield prepared
                    continue
                while in_flight and not self.budget.allows(prepared.estimated_tokens):
                    yield from collect()  # What is under way may cost less than was set aside for it.
                if self.stopped:
                    yield PassOutcome(item, gap=GapKind.FAILED, why=self.stopped)
                elif not self.budget.allows(prepared.estimated_tokens):
                    yield PassOutcome(item, gap=GapKind.OVER_BUDGET, why="the run's token budget was spent")
                else:
                    self.budget.reserved += prepared.estimated_tokens
                    in_flight[pool.submit(self._client.ask, prepared)] = (item, prepared, time.monotonic())
            while in_flight:
                yield from collect()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _begin(self, model_pass: ModelPass[ItemT, ResultT], item: ItemT) -> ModelQuestion | PassOutcome[ItemT, ResultT]:
        if not self.stopped and self._cancelled():
            self.stopped = "the run was cancelled"
        if self.stopped:
            return PassOutcome(item, gap=GapKind.FAILED, why=self.stopped)
        try:
            question = model_pass.ask(item)
            if self._answers is not None and not self._again:
                key = question.key(self.endpoint)
                if (reply := self._answers.get(key)) and not has_cut_words(reply.value):
                    return PassOutcome(item, model_pass.read(item, reply.value), reused=True, key=key)
        except NoAnswer as failure:
            return PassOutcome(item, gap=GapKind.FAILED, why=str(failure))
        return question

    def _finish(
        self,
        model_pass: ModelPass[ItemT, ResultT],
        item: ItemT,
        question: ModelQuestion,
        started: float,
        future: Future[ModelReply],
    ) -> PassOutcome[ItemT, ResultT]:
        self.budget.reserved -= question.estimated_tokens
        key, tokens = question.key(self.endpoint), 0
        try:
            reply = future.result()
            tokens, self._outages = reply.tokens, 0
            result = model_pass.read(item, reply.value)
            storable = model_pass.storable(item, reply.value)
        except NoAnswer as failure:
            tokens += failure.tokens
            self._count_failure(failure)
            return PassOutcome(item, None, GapKind.FAILED, str(failure), tokens, time.monotonic() - started, key=key)
        finally:
            self.budget.spent += tokens
        # Only an answer that could be read is kept, so a failure is asked again.
        if self._answers is not None and storable:
            self._answers.put(key, reply)
        return PassOutcome(item, result, tokens=tokens, seconds=reply.seconds, key=key)

    def _count_failure(self, failure: NoAnswer) -> None:
        self._outages = self._outages + 1 if failure.outage else 0
        if failure.fatal or self._outages >= _OUTAGES_IN_A_ROW:
            self.stopped = self.stopped or f"not asked, because {failure}"
