"""The state of each file of a project's source, over all the runs that scanned that tree."""

from collections.abc import Iterator

from django.utils.functional import cached_property

from findings.coverage.per_tool import ToolCoverage
from findings.coverage.run_history import RunHistory, examined_all, main_runs
from findings.coverage.values import CoverageGap, CoverageOverview, CoverageTotals, FileState, Statement, ToolSummary
from findings.models import PinnedSource, Project, Run


class CoverageSurvey:
    """`state(path)` answers "was this file examined?". Make one, and ask it about many paths."""

    def __init__(self, history: RunHistory, tool: str = "", scope: str | None = None) -> None:
        self._history = history
        self._alike: dict[tuple[str, str], bool] = {}
        self._chosen = [key for key in history.series if tool in ("", key[0]) and scope in (None, key[1])]
        self._tree_run = self._choose_tree()
        self._tree = self._tree_run.source if self._tree_run else None
        self._hashes = history.hashes(self._tree) if self._tree else {}
        self._accounts = {
            key: ToolCoverage(history, runs, self._tree, self._hashes)
            for key in self._chosen
            if (runs := self._on_this_tree(history.series[key]))
        }
        self.stated = any(account.stated for account in self._accounts.values())

    def state(self, path: str) -> FileState:
        return self.judge(path)[0]

    def examined(self, path: str) -> bool | None:
        """Whether it was in view, alone or in a bundle, as it is now. None where that is not stated."""
        state = self.state(path)
        return None if state is FileState.NOT_STATED else state.reached

    def judge(self, path: str) -> tuple[FileState, str]:
        """With a gap's detail."""
        said = []
        for account in self._accounts.values():
            state = account.states.get(path)
            if state and state.reached:
                said.append((state, ""))
            elif gap := account.gaps.over(path):
                said.append((gap.state, gap.detail))
            elif state:
                said.append((state, ""))
        if not said:
            return FileState.UNEXAMINED if self.stated else FileState.NOT_STATED, ""
        return min(said, key=lambda each: each[0].rank)

    def files(self) -> Iterator[tuple[str, CoverageTotals, CoverageGap]]:
        accounts = self._accounts.values()
        for path in self._paths:
            state, detail = self.judge(path)
            figures = CoverageTotals({state: 1})
            if state.reached:
                figures.questions = sum(account.questions.get(path, 0) for account in accounts)
                figures.asked_once = int(figures.questions == 1)
                figures.units = sum(account.units.get(path, 0) for account in accounts)
            yield path, figures, CoverageGap(path, state, detail)

    def gaps_elsewhere(self) -> list[CoverageGap]:
        """Those that name no file of the tree, such as a hint that could not be resolved."""
        named = [account.gaps for account in self._accounts.values() if account.gaps.named]
        placed = {gaps.over(path) for gaps in named for path in self._paths} if named else set()
        return list(dict.fromkeys(gap for gaps in named for gap in gaps.named.values() if gap not in placed))

    def overview(self) -> CoverageOverview:
        return CoverageOverview(
            source=self._tree.name if self._tree else "",
            revision=self._tree.revision if self._tree else "",
            source_run=self._tree_run.pk if self._tree_run else None,
            stated=self.stated,
            series=[self._series(key) for key in sorted(self._chosen)],
        )

    @cached_property
    def _paths(self) -> list[str]:
        if self._tree:
            return list(self._hashes)
        return sorted({path for account in self._accounts.values() for path in account.states} - {""})

    def _series(self, key: tuple[str, str]) -> ToolSummary:
        runs, account, reached = self._history.series[key], self._accounts.get(key), None
        if account is None:
            statement = Statement.OTHER_TREE
        elif not account.stated:
            statement = Statement.NOT_STATED
        else:
            statement = Statement.FULL if any(map(examined_all, runs)) else Statement.LISTED
            reached = sum(account.states.get(path, FileState.UNEXAMINED).reached for path in self._paths)
        return ToolSummary(
            tool=key[0],
            scope=key[1],
            run=runs[0].pk,
            status=runs[0].status,
            statement=statement,
            reached=reached,
            capped=key in self._history.capped,
        )

    def _choose_tree(self) -> Run | None:
        """The newest source of the tree that the chosen runs last scanned. A rerun only reopens an older one."""
        pinned = [run for run in self._history.runs if run.source]
        pinned.sort(key=lambda run: run.job_id is not None and run.pk not in self._history.whole)
        own = next((run.source for run in pinned if (run.tool, run.scope) in self._chosen), None)
        return next((run for run in pinned if own is None or self._same_tree(run.source, own)), None)

    def _on_this_tree(self, runs: list[Run]) -> list[Run]:
        latest = next((run.source for run in runs if run.source), None)
        return runs if self._same_tree(latest, self._tree) else []

    def _same_tree(self, one: PinnedSource | None, other: PinnedSource | None) -> bool:
        """At least half of the smaller one's files stand in both, by path."""
        if one is None or other is None or one.digest == other.digest:
            return True
        if (one.digest, other.digest) not in self._alike:
            shared = self._history.hashes(one).keys() & self._history.hashes(other).keys()
            self._alike[one.digest, other.digest] = 2 * len(shared) >= min(one.file_count, other.file_count)
        return self._alike[one.digest, other.digest]


def survey_of_run(run: Run) -> CoverageSurvey:
    """What this run alone examined, of its own source."""
    return CoverageSurvey(RunHistory(Run.objects.filter(pk=run.pk)))


def survey_of_tool(project: Project, tool: str = "", scope: str | None = None) -> CoverageSurvey:
    """What a tool's runs on the main branch have examined, of the source as it is now. With no tool, every tool's."""
    return CoverageSurvey(RunHistory(main_runs(project.pk)), tool, scope)
