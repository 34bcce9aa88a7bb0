from django.contrib.auth.models import User
from django.core.files import File

from findings import uploads
from findings.jobs.sending import enqueue
from findings.models import Job, Project
from verifier.readers import loose
from verifier.text import storable


def upload(
    project: Project,
    *,
    by: User | None,
    report: File[bytes],
    source: File[bytes] | None = None,
    scope: str = "",
    branch: str = "",
    full: bool = False,
) -> Job:
    """Keeps the files and queues their import. The caller has checked that `by`, or a token, may import."""
    report_name, source_name = (loose.name(storable(file.name or "")) if file else "" for file in (report, source))
    arguments = {
        "source": uploads.keep_source(project, source) if source else "",
        "source_name": source_name,
        "report": uploads.keep_report(project, report),
        "report_name": report_name,
        "scope": loose.name(storable(scope)),
        "branch": loose.name(storable(branch)),
        "full": full,
    }
    return enqueue(project, "import_upload", f"Import {report_name}", arguments, by)
