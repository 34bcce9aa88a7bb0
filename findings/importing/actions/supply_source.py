from django.core.files import File
from django.db import transaction

from findings.access import ProjectAccess
from findings.errors import Refused
from findings.models import PinnedSource
from findings.source import uploads
from findings.source.index.cache import clear_cache
from findings.source.pinning import pin_source
from findings.vocabulary import MemberRole
from verifier.sources import open_source


def supply_source(access: ProjectAccess, archive: File[bytes], wanted: str) -> PinnedSource:
    """Brings back source that moved or expired. Nothing is anchored anew: files are read only where hashes match."""
    project = access.require(MemberRole.REVIEWER).project
    if not project.retention_days:
        raise Refused("This project keeps no uploaded source. An owner can change that in the settings.")
    name = uploads.store_source(project, archive)
    try:
        with uploads.local_path(name) as path, open_source(path, name=archive.name or "") as source:
            source.unwrap([wanted])
            with transaction.atomic():
                return pin_source(project, source, name)
    finally:
        clear_cache(project.pk)  # Its indexes say which files were missing.
        uploads.release_source(project, name)
