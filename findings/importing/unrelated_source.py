"""Files a run without its source, and says so, when that source is not the one that was scanned."""

from findings.models import Project
from findings.source import file_lists
from verifier.checking import CheckedRun, check_run
from verifier.readers.account import with_loss
from verifier.report import Run
from verifier.sources import Source
from verifier.unrelated_source import is_unrelated
from verifier.vocabulary import Status


def is_scanned_source(project: Project, checked: CheckedRun, source: Source) -> bool:
    if not any(status.refused for status in checked.statuses()):
        return True
    return not is_unrelated(checked, source, _earlier_tree(project, checked.run))


def _earlier_tree(project: Project, run: Run) -> dict[str, str] | None:
    """None too if all of the last run's exhibits were refused, as those of an image's scan always are."""
    series = project.runs.filter(tool=run.tool.name, scope=run.scope, source__isnull=False)
    latest = series.select_related("source").order_by("-id").first()
    if not latest or not latest.source or (latest.statuses and all(Status(each).refused for each in latest.statuses)):
        return None
    return {file.path: file.sha256 for file in file_lists.files_of(latest.source)}


def check_without(source: Source, run: Run, key: bytes) -> CheckedRun:
    warning = (
        f"{source.name} is not the scanned source: it lacks the code that the report cites. "
        "The run is filed without source; import the report again with the source that was scanned"
    )
    return check_run(with_loss(run, warning), None, key)
