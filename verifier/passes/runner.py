"""The pass runner: puts one question for each item, within a budget, and accounts for every item."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from verifier.passes.client import Client
from verifier.passes.question import Answers, Endpoint, NoAnswer, Question, Reply
from verifier.vocabulary import GapKind

Item = TypeVar("Item")
Result = TypeVar("Result")
_In = TypeVar("_In", contravariant=True)
_Out = TypeVar("_Out", covariant=True)


class Pass(Protocol[_In, _Out]):
    """One kind of question. Either method raises `NoAnswer` to fail that item alone."""

    def ask(self, item: _In) -> Question: ...

    def read(self, item: _In, answer: dict[str, Any]) -> _Out: ...


@dataclass(frozen=True)
class Outcome(Generic[Item, Result]):
    """A result, or else the gap that the item leaves and why."""

    item: Item
    result: Result | None = None
    gap: GapKind | None = None
    why: str = ""
    reply: Reply | None = None
    reused: bool = False


@dataclass
class Budget:
    """Shared by all the passes of one run."""

    limit: int | None = None
    spent: int = 0
    reserved: int = 0  # Estimates for the questions under way.

    def allows(self, tokens: int) -> bool:
        return self.limit is None or self.spent + self.reserved + tokens <= self.limit


class Runner:
    def __init__(
        self,
        endpoint: Endpoint,
        *,
        answers: Answers | None = None,
        budget: Budget | None = None,
        concurrency: int = 4,
        cancelled: Callable[[], bool] = lambda: False,
    ) -> None:
        self.endpoint = endpoint
        self.budget = budget or Budget()
        self.stopped = ""  # Why no more questions are asked.
        self._client = Client(endpoint)
        self._answers = answers
        self._concurrency = concurrency
        self._cancelled = cancelled

    def run(self, kind: Pass[Item, Result], items: Iterable[Item]) -> Iterator[Outcome[Item, Result]]:
        """Exactly one outcome for each item, as they finish. Only the calls to the model leave this thread."""
        under_way: dict[Future[Reply], tuple[Item, Question]] = {}

        def collect() -> Iterator[Outcome[Item, Result]]:
            for future in wait(under_way, return_when=FIRST_COMPLETED).done:
                yield self._finish(kind, *under_way.pop(future), future)

        with ThreadPoolExecutor(self._concurrency) as pool:
            for item in items:
                if len(under_way) >= self._concurrency:
                    yield from collect()
                begun = self._begin(kind, item)
                if isinstance(begun, Question):
                    self.budget.reserved += begun.estimated_tokens
                    under_way[pool.submit(self._client.ask, begun)] = (item, begun)
                else:
                    yield begun
            while under_way:
                yield from collect()

    def _begin(self, kind: Pass[Item, Result], item: Item) -> Question | Outcome[Item, Result]:
        if not self.stopped and self._cancelled():
            self.stopped = "the run was cancelled"
        if self.stopped:
            return Outcome(item, gap=GapKind.FAILED, why=self.stopped)
        try:
            question = kind.ask(item)
            if self._answers and (reply := self._answers.get(question.key(self.endpoint))):
                return Outcome(item, kind.read(item, reply.value), reply=reply, reused=True)
        except NoAnswer as failure:
            return Outcome(item, gap=GapKind.FAILED, why=str(failure))
        if not self.budget.allows(question.estimated_tokens):
            return Outcome(item, gap=GapKind.OVER_BUDGET, why="the run's token budget was spent")
        return question

    def _finish(
        self, kind: Pass[Item, Result], item: Item, question: Question, future: Future[Reply]
    ) -> Outcome[Item, Result]:
        self.budget.reserved -= question.estimated_tokens
        reply = None
        try:
            reply = future.result()
            self.budget.spent += reply.tokens
            result = kind.read(item, reply.value)
        except NoAnswer as failure:
            self.budget.spent += failure.tokens
            if failure.fatal:
                self.stopped = str(failure)
            return Outcome(item, gap=GapKind.FAILED, why=str(failure), reply=reply)
        if self._answers:  # Only an answer that could be read is kept, so a failure is asked again.
            self._answers.put(question.key(self.endpoint), reply)
        return Outcome(item, result, reply=reply)
