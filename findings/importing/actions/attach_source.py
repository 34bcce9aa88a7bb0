from django.core.files import File

from findings.access import ProjectAccess
from findings.importing.jobs.attach_source import AttachArguments
from findings.jobs.dispatch import enqueue
from findings.models import Job, Run
from findings.source import uploads
from findings.vocabulary import MemberRole
from verifier.readers import loose
from verifier.text import storable


def start_attaching_source(access: ProjectAccess, run: Run, archive: File[bytes]) -> Job:
    """Keeps the archive, and queues the anchoring of a run that came without source."""
    project = access.require(MemberRole.REVIEWER).project
    name = loose.name(storable(archive.name or ""))
    arguments = AttachArguments(run.pk, uploads.store_source(project, archive), name)
    return enqueue(project, "attach_source", f"Attach {name} to run {run.pk}", arguments, access.user)
