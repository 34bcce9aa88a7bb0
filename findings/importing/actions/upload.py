from collections.abc import Sequence

from django.contrib.auth.models import User
from django.core.files import File

from findings.importing.jobs.import_upload import UploadArguments
from findings.jobs.dispatch import enqueue
from findings.models import Job, Project
from findings.source import uploads
from verifier.readers import loose
from verifier.text import storable
from verifier.vocabulary import Severity


def upload(
    project: Project,
    *,
    by: User | None,
    report: File[bytes] | Sequence[File[bytes]],
    source: File[bytes] | None = None,
    scope: str = "",
    branch: str = "",
    full: bool = False,
    fail_on: Severity | None = None,
    token: str = "",
) -> Job:
    """Keeps the files and queues their import. The caller has checked that `by`, or the named token, may import."""
    reports = [report] if isinstance(report, File) else report
    uploads.check_rate_limits(project)
    uploads.check_sizes(reports, source)
    names = [_name(each.name) for each in reports]
    arguments = UploadArguments(
        source=uploads.store_source(project, source) if source else "",
        source_name=_name(source.name) if source else "",
        reports=[uploads.store_report(project, each) for each in reports],
        report_names=names,
        scope=_name(scope),
        branch=_name(branch),
        full=full,
        fail_on=fail_on,
    )
    title = f"Import {_name(', '.join(names))}" + (f", sent with the token {token}" if token else "")
    return enqueue(project, "import_upload", title, arguments, by)


def _name(text: str | None) -> str:
    return loose.name(storable(text or ""))
