from django.core.files import File

from findings.access import ProjectAccess
from findings.models import PinnedSource
from findings.source import uploads
from findings.source.pinning import pin_source
from findings.vocabulary import MemberRole
from verifier.errors import BadInput
from verifier.sources import open_source


def upload_for_review(access: ProjectAccess, archive: File[bytes]) -> PinnedSource:
    """It waits for its review to be started, even where the project keeps no source, until uploads next expire."""
    project = access.require(MemberRole.REVIEWER).project
    name = uploads.store_source(project, archive)
    try:
        with uploads.local_path(name) as path, open_source(path, name=archive.name or "") as source:
            source.unwrap([])
            return pin_source(project, source, name)
    except BadInput:
        uploads.release_source(project, name)
        raise
