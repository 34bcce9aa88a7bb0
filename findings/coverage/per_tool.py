"""What one tool's runs on one scope say of each file of a tree."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import translate

from findings.coverage.run_history import RunHistory, examined_all
from findings.coverage.values import CoverageGap, FileState
from findings.models import PinnedSource, Run
from findings.vocabulary import RunOrigin
from verifier.report import Examined
from verifier.review.question_records import PassKind
from verifier.vocabulary import FileRole, RunStatus


class GapMatcher:
    """Finds the gap that covers a path. A gap names a file, folder or pattern; of two with one name, the first wins."""

    def __init__(self, rows: Iterable[tuple[str, str, str]]) -> None:
        self.named: dict[str, CoverageGap] = {}
        for path, kind, detail in rows:
            self.named.setdefault(path.rstrip("/"), CoverageGap(path, FileState(kind), detail))
        self._patterns = [
            (re.compile(f"{translate(name)}|{translate(name.replace('**/', ''))}").match, gap)
            for name, gap in self.named.items()
            if "*" in name
        ]
        self._folders: dict[str, CoverageGap | None] = {"": None}

    def covering(self, path: str) -> CoverageGap | None:
        if not self.named:
            return None
        if gap := self.named.get(path) or next((gap for matches, gap in self._patterns if matches(path)), None):
            return gap
        folder = path.rpartition("/")[0]
        if folder not in self._folders:
            self._folders[folder] = self.covering(folder)
        return self._folders[folder]


class ToolCoverage:
    def __init__(
        self, history: RunHistory, runs: list[Run], tree: PinnedSource | None, hashes: Mapping[str, str]
    ) -> None:
        """`runs` come newest first, and `hashes` are the tree's."""
        self._history, self._tree, self._hashes = history, tree, hashes
        self.states: dict[str, FileState] = {}  # Reached or changed.
        self.details: dict[str, str] = {}  # Of those that were examined in part.
        self.questions = Counter[str]()
        self.units = Counter[str]()
        self.gaps = GapMatcher(history.standing_gaps(runs))
        self.stated = any(run.files is not None or examined_all(run) for run in runs)
        self._uncounted: dict[str, list[Examined]] = {}  # By chunk of a file list: what no newer run has counted.
        newer: dict[tuple[str, str, str], None] = {}
        for run in runs:
            own = history.gaps.get(run.pk, [])
            if run.status != RunStatus.FAILED:
                # Without a source nothing shows that a file is still as it was, so a newer run's gap holds too.
                self._add_run(run, GapMatcher(own if run.source else [*own, *newer]))
            newer |= dict.fromkeys(own)
        for kind, files in (question for run in runs for question in history.questions.get(run.pk, ())):
            self.questions.update(file.path for file in files if self._is_current(file))
            self.units.update(file.path for file in files[:1] if kind is PassKind.DEEP and self._is_current(file))

    def _add_run(self, run: Run, gaps: GapMatcher) -> None:
        """Only the newest run that examined a file counts towards its depth, so rescans do not inflate it."""
        roles_by_path = defaultdict(list)
        for file in self._files(run, gaps):
            if self._is_current(file):
                roles_by_path[file.path].append(file.role)
            else:
                self.states.setdefault(file.path, FileState.CHANGED)
        for path, roles in roles_by_path.items():
            state = FileState.EXAMINED if FileRole.ROOT in roles else FileState.BUNDLED
            if gap := gaps.covering(path):
                state = FileState.INCOMPLETE
                self.details.setdefault(path, gap.detail)
            self.states[path] = min(state, self.states.get(path, state), key=lambda each: each.rank)
            if run.origin != RunOrigin.REVIEW and path not in self.questions:
                self.questions[path] = len(roles)

    def _files(self, run: Run, gaps: GapMatcher) -> Iterator[Examined]:
        """The files that the run examined, each with its hash at the time if that is known and may have changed.

        Listing a file does not outweigh a gap that covers it, unless that gap is only a hint that led nowhere.
        """
        listed = []
        for chunk in dict.fromkeys(run.files or ()):
            files = self._uncounted[chunk] if chunk in self._uncounted else self._history.examined_files(chunk)
            covered = [(file, gaps.covering(file.path)) for file in files]
            listed += [file for file, gap in covered if not gap or gap.state is FileState.UNRESOLVED_HINT]
            self._uncounted[chunk] = [file for file, gap in covered if gap]
        old_hashes = self._changed_hashes(run.source) if any(not file.sha256 for file in listed) else {}
        for file in listed:
            yield file if file.sha256 else Examined(file.path, old_hashes.get(file.path, ""), role=file.role)
        if run.source and examined_all(run):
            roots = {file.path for file in listed if file.role is FileRole.ROOT}
            for pinned in self._history.pinned_files(run.source.files):
                if pinned.path not in roots and not gaps.covering(pinned.path):
                    yield Examined(pinned.path, pinned.sha256)

    def _changed_hashes(self, source: PinnedSource | None) -> dict[str, str]:
        if source is None or self._tree is None:
            return {}
        chunks = list(set(source.files) - set(self._tree.files))
        return {file.path: file.sha256 for file in self._history.pinned_files(chunks)}

    def _is_current(self, file: Examined) -> bool:
        return not file.sha256 or self._hashes.get(file.path, file.sha256) == file.sha256
