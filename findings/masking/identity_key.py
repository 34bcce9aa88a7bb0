"""The key of the hashes by which findings are recognised.

It is kept in file storage and not in the database, so that a copy of the database alone does not let anyone guess
a masked password from its hash.
"""

import secrets

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from findings.db.locks import LockKind, advisory_lock
from findings.models import Project
from verifier.errors import BadInput
from verifier.recognition.line_hashes import KeyedHasher

NAME = "identity-key"
_ADVICE = (
    f"Every process needs the same file storage (PROOFDESK_FILES), with the original file {NAME} in it. "
    "A backup holds a copy."
)


def identity_key(project: Project) -> bytes:
    if not default_storage.exists(NAME):
        with advisory_lock(LockKind.IDENTITY_KEY, 0):
            check_file_storage()
            if not default_storage.exists(NAME):
                default_storage.save(NAME, ContentFile(secrets.token_hex(32).encode()))
    key = _stored_key()
    if project.key_check and project.key_check != key_check(key):
        raise BadInput(f"The findings of {project.slug} were filed under another identity key. {_ADVICE}")
    return key


def check_file_storage() -> None:
    """Refuses storage that is not this database's, in which a new key would make every finding look new."""
    checks = set(Project.objects.exclude(key_check="").values_list("key_check", flat=True))
    if checks and not (default_storage.exists(NAME) and key_check(_stored_key()) in checks):
        raise BadInput(f"File storage lacks the identity key of this database's findings. {_ADVICE}")


def key_check(key: bytes) -> str:
    return KeyedHasher(key).hash("key check")


def _stored_key() -> bytes:
    with default_storage.open(NAME) as file:
        written = file.read()
    try:
        return bytes.fromhex(written.decode())
    except ValueError as error:
        raise BadInput(f"The identity key is damaged. {_ADVICE}") from error
