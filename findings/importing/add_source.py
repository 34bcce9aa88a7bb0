"""Pins a source that comes with no report. It is a run like any other, which claims and examines nothing."""

import dataclasses

from findings.db.bulk import digest_of
from findings.importing.import_report import ImportProgress, ImportResult, import_report
from findings.importing.options import ImportOptions
from findings.models import Project
from findings.source.latest import BRINGS_ITS_SOURCE
from findings.vocabulary import RunOrigin
from verifier import report
from verifier.sources import Source
from verifier.vocabulary import RunStatus

TOOL = "source"


def add_source(
    project: Project,
    source: Source,
    options: ImportOptions | None = None,
    progress: ImportProgress = lambda step, done, total: None,
    scope: str = "",
) -> ImportResult:
    options = dataclasses.replace(options or ImportOptions(), origin=RunOrigin.SOURCE, whole_scope=False, full=False)
    source.require_files()
    source.unwrap(())
    # The same source is no repeat if it has moved, or if a scan has brought another one since.
    others = project.runs.filter(BRINGS_ITS_SOURCE, source__isnull=False).exclude(source__digest=source.digest)
    last_other = others.filter(branch="").order_by("-id").values_list("id", flat=True).first()
    said = report.Run(tool=report.Tool(TOOL), format=TOOL, status=RunStatus.COMPLETED, scope=scope)
    whole = report.Report(source.name, digest_of((options.upload or source.location, last_other)), (said,))
    return import_report(project, whole, source, options, progress)
