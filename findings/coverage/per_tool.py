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
        self.states: dict[str, FileState] = {}  # Examined, bundled or changed.
        self.questions = Counter[str]()
        self.units = Counter[str]()
        self.gaps = GapMatcher(gap for run in runs for gap in history.gaps.get(run.pk, ()))
        self.stated = any(run.files is not None or examined_all(run) for run in runs)
        self._chunks_read: set[str] = set()  # Digests of the file lists' chunks.
        for run in runs:
            if run.status != RunStatus.FAILED:
                self._add_run(run)
        for kind, files in (question for run in runs for question in history.questions.get(run.pk, ())):
            self.questions.update(file.path for file in files if self._is_current(file))
            self.units.update(file.path for file in files[:1] if kind is PassKind.DEEP and self._is_current(file))

    def _add_run(self, run: Run) -> None:
        """Only the newest run that examined a file counts towards its depth, so rescans do not inflate it."""
        roles_by_path = defaultdict(list)
        for file in self._files(run):
            if self._is_current(file):
                roles_by_path[file.path].append(file.role)
            else:
                self.states.setdefault(file.path, FileState.CHANGED)
        for path, roles in roles_by_path.items():
            if self.states.get(path) is not FileState.EXAMINED:
                self.states[path] = FileState.EXAMINED if FileRole.ROOT in roles else FileState.BUNDLED
            if run.origin != RunOrigin.REVIEW and path not in self.questions:
                self.questions[path] = len(roles)

    def _files(self, run: Run) -> Iterator[Examined]:
        """The files that the run examined, each with its hash at the time if that is known and may have changed."""
        gaps = GapMatcher(self._history.gaps.get(run.pk, ()))
        failed = {name for name, gap in gaps.named.items() if gap.state is FileState.FAILED}
        chunks = [chunk for chunk in run.files or () if chunk not in self._chunks_read]
        if not failed:
            self._chunks_read.update(chunks)
        listed = [file for chunk in chunks for file in self._history.examined_files(chunk) if file.path not in failed]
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
