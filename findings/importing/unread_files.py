"""Files that a tool failed on. One that is new or changed may hide a flaw, so it fails a build."""

from django.db.models import QuerySet

from findings.models import Run
from findings.source import file_lists
from verifier.vocabulary import GapKind, RunStatus


def unread_files(run: Run) -> set[str]:
    return set(run.gaps.filter(kind=GapKind.FAILED).values_list("path", flat=True)) if run.gap_count else set()


def newly_unread(run: Run, earlier: QuerySet[Run]) -> set[str]:
    """All but those that the first completed run of `earlier` failed on too, and that have not changed since."""
    if not (unread := unread_files(run)):
        return unread
    if not (before := earlier.filter(status=RunStatus.COMPLETED).select_related("source").first()):
        return unread
    old = unread & unread_files(before)
    if old and run.source and before.source:
        changed = {file.path for file in set(file_lists.files_of(run.source)) - set(file_lists.files_of(before.source))}
        folders = {gap for gap in old if gap.endswith("/") and any(path.startswith(gap) for path in changed)}
        old -= changed | folders
    return unread - old
