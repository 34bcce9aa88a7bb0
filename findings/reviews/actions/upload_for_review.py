from django.core.files import File

from findings.access import Access
from findings.models import PinnedSource
from findings.source import uploads
from findings.source.pinning import pin
from findings.vocabulary import MemberRole
from verifier.errors import BadInput
from verifier.sources import open_source


def upload_for_review(access: Access, archive: File[bytes]) -> PinnedSource:
    """It waits for its review to be started, even where the project keeps no source, until uploads next expire."""
    project = access.require(MemberRole.REVIEWER).project
    name = uploads.keep_source(project, archive)
    try:
        with uploads.local_path(name) as path, open_source(path, name=archive.name or "") as source:
            source.unwrap([])
            return pin(project, source, name)
    except BadInput:
        uploads.release_source(project, name)
        raise
