"""A whole review: scan, bundle and review, go deep, verify, and look again."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from msgspec import Struct
from msgspec.structs import replace

from verifier.errors import BadInput
from verifier.passes.question import Endpoint
from verifier.readers.runfile import FORMAT
from verifier.report import Run, Tool
from verifier.review.discovery_pass import DiscoveryAnswer, DiscoveryPass, DiscoveryTask, StrayClaim
from verifier.review.options import Asking, Options, Root
from verifier.review.planning import Planner
from verifier.review.prompt_builder import PromptBuilder
from verifier.review.question_records import PassKind, QuestionOutcome, QuestionRecord, status_of
from verifier.review.run_builder import AnsweredTask, RunBuilder
from verifier.review.secret_masking import ClaimedSecretMasker
from verifier.review.session import ModelSession, gaps_of, record_of
from verifier.review.verification_pass import ask_verifier
from verifier.sources import Source
from verifier.vocabulary import RunStatus, UnknownType, Verdict

TOOL = "proofdesk-review"


class ReviewResult(Struct, frozen=True):
    run: Run  # Goes through `checking.check_run`, as an imported run does.
    records: tuple[QuestionRecord, ...]


def review(source: Source, options: Options, asking: Asking) -> ReviewResult:
    """Raises `BadInput` only before the first question. What fails after that is a gap in the run."""
    if asking.reviewer is None:
        raise BadInput("A review needs a model and its base URL.")
    if PassKind.WHO_ELSE in options.second_looks and asking.verifier is None:
        raise BadInput("The second look who_else takes supported claims, so it needs a verifier model.")
    started = datetime.now(UTC)
    planner = Planner(source, options)
    with ModelSession(asking) as sitting:
        stages = _ReviewPipeline(planner, options, sitting, asking.reviewer, asking.verifier)
        stages.discover()
        stages.verify()
        stages.look_again()
        stages.verify()
    tally = stages.tally
    status = status_of(tally.records, left_out=planner.left_out)
    if any(record.why for record in tally.records):
        status = RunStatus.worst([status, RunStatus.PARTIAL])
    prompt = PromptBuilder(PassKind.REVIEW, planner.inventory.ecosystem, options).prompt.version
    run = Run(
        tool=Tool(TOOL, model=asking.reviewer.model, prompt=prompt, rewords=True),
        format=FORMAT,
        status=status,
        scope=options.scope,
        scanned_at=started,
        discoveries=tuple(claim for _, claim in tally.claims),
        verifications=tuple(tally.passes),
        unknowns=tally.unknowns(),
        gaps=(*gaps_of(tally.records), *planner.gaps),
        files=tally.examined(),
        tokens=sitting.budget.spent,
        warnings=(*planner.warnings, *tally.warnings()),
    )
    return ReviewResult(run, tuple(tally.records))


class _ReviewPipeline:
    def __init__(
        self, planner: Planner, options: Options, sitting: ModelSession, reviewer: Endpoint, verifier: Endpoint | None
    ) -> None:
        self._planner = planner
        self._options = options
        self._sitting = sitting
        self._reviewer = reviewer
        self._verifier = verifier
        self._judged = 0  # How many of the claims the verifier has had.
        self.tally = RunBuilder()

    def discover(self) -> None:
        first = self._ask(self._planner.first, self._planner.tasks)
        if self._planner.first is PassKind.SCAN:
            self._review_flagged(first)
            self._follow_strays()
        else:
            self.tally.file(first)
        self.tally.file(self._ask(PassKind.DEEP, self._planner.units))

    def _review_flagged(self, scans: list[AnsweredTask]) -> None:
        """The review of a bundle replaces the scan of its root. Where it settles nothing, the scan's claims stand."""
        flagged = [
            Root(scan.record.root, scan.reading.hints)
            for scan in scans
            if scan.reading and _needs_full_review(scan.reading)
        ]
        reviews = self._ask(PassKind.REVIEW, self._bundled(flagged))
        claimed = {scan.record.root for scan in scans if scan.record.outcome is QuestionOutcome.FINDINGS}
        unsettled = {each.record.root for each in reviews if each.record.outcome is QuestionOutcome.NEEDS_CONTEXT}
        replaced = {each.record.root for each in reviews if each.reading} - (claimed & unsettled)
        self.tally.file(scans, replaced)
        self.tally.file(reviews)

    def _follow_strays(self) -> None:
        """Once: a claim that strays again is left as an unknown, for an analyst."""
        scanned = {task.bundle.root for task in self._planner.tasks}
        hints = defaultdict(list)
        for stray in self.tally.open_strays():
            if stray.path in scanned and self._same_part(stray):
                hints[stray.path].append(stray.root)
        roots = [Root(path, tuple(paths)) for path, paths in hints.items()]
        self.tally.file(self._ask(PassKind.REVIEW, self._bundled(roots)))

    def _same_part(self, stray: StrayClaim) -> bool:
        return self._planner.inventory.part(stray.path) is self._planner.inventory.part(stray.root)

    def verify(self) -> None:
        if self._verifier:
            claims, self._judged = self.tally.claims[self._judged :], len(self.tally.claims)
            concealer = ClaimedSecretMasker((TOOL, claim) for _, claim in self.tally.claims)
            inventory = self._planner.inventory
            for record, answer in ask_verifier(
                self._sitting, self._verifier, inventory, self._options, claims, concealer
            ):
                self.tally.records.append(record)
                self.tally.passes += [answer] if answer else []

    def look_again(self) -> None:
        """Every eligible item, as it stood before any second look."""
        eligible = {PassKind.REFUTE: self._to_refute, PassKind.WHO_ELSE: self._supported, PassKind.REREAD: self._sinks}
        looks = {kind: tasks() for kind, tasks in eligible.items() if kind in self._options.second_looks}
        for kind, tasks in looks.items():
            self.tally.file(self._ask(kind, tasks))

    def _to_refute(self) -> list[DiscoveryTask]:
        clean = [each for each in self.tally.standing if each.record.outcome is QuestionOutcome.CLEAN]
        tasks = self._bundled(Root(each.record.root) for each in clean if each.record.kind is PassKind.SCAN)
        tasks += [each.task for each in clean if each.record.kind is not PassKind.SCAN]
        tasks += [DiscoveryTask(bundle) for bundle, _ in self.tally.judged(Verdict.UNSUPPORTED)]
        return [replace(task, subject=f"The file {task.bundle.root}") for task in dict.fromkeys(tasks)]

    def _supported(self) -> list[DiscoveryTask]:
        return [DiscoveryTask(bundle, claim.id, claim) for bundle, claim in self.tally.judged(Verdict.SUPPORTED)]

    def _sinks(self) -> list[DiscoveryTask]:
        sinks = (sink for each in self.tally.standing if each.reading for sink in each.reading.sinks)
        places = dict.fromkeys((sink.path, sink.lines.start) for sink in sinks)
        return [
            replace(task, unit=f"{path}:{line}", subject=f"Line {line} of {path}")
            for path, line in places
            for task in self._bundled([Root(path)])
        ]

    def _bundled(self, roots: Iterable[Root]) -> list[DiscoveryTask]:
        tasks = []
        for root in roots:
            try:
                tasks.append(DiscoveryTask(self._planner.bundler.around(root)))
            except BadInput as fault:  # A file changed or vanished since it was pinned.
                tasks.append(DiscoveryTask(self._planner.bundler.alone(root.path), fault=str(fault)))
        return tasks

    def _ask(self, kind: PassKind, tasks: Sequence[DiscoveryTask]) -> list[AnsweredTask]:
        inventory = self._planner.inventory
        briefing = PromptBuilder(kind, inventory.ecosystem, self._options)
        answered = []
        for outcome in self._sitting.put(self._reviewer, kind, DiscoveryPass(inventory, briefing), tasks):
            task, reading = outcome.item, outcome.result
            record = record_of(outcome, task.bundle, briefing, self._reviewer, reading.conclusion if reading else None)
            answered.append(AnsweredTask(task, record, reading))
        return answered


def _needs_full_review(scan: DiscoveryAnswer) -> bool:
    """An unknown that lies outside the boundary earns no more source."""
    return bool(scan.discoveries) or any(unknown.type is not UnknownType.OUTSIDE_BOUNDARY for unknown in scan.unknowns)
