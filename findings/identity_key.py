"""The key of the hashes by which findings are recognised.

It is kept in file storage and not in the database, so that a copy of the database alone does not let anyone guess
a masked password from its hash.
"""

import secrets

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from findings.locks import Lock, holding
from findings.models import Project
from verifier.errors import BadInput
from verifier.marks import Marker

NAME = "identity-key"


def identity_key(project: Project) -> bytes:
    with holding(Lock.IDENTITY_KEY, 0):
        if not default_storage.exists(NAME):
            default_storage.save(NAME, ContentFile(secrets.token_hex(32).encode()))
        with default_storage.open(NAME) as file:
            key = bytes.fromhex(file.read().decode())
    if project.key_check and project.key_check != key_check(key):
        raise BadInput(
            f"The findings of {project.slug} were filed under another identity key, and could not be recognised. "
            f"Put the original files/{NAME} back in the data folder."
        )
    return key


def key_check(key: bytes) -> str:
    return Marker(key).hash("key check")
