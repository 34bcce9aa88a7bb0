"""0.1.0 cut long values before it worked out an identity. The findings that it stored are known by those."""

from collections.abc import Mapping

from msgspec.structs import replace

from verifier.paths import PathMapping
from verifier.recognition.identity import Identity, message_hash
from verifier.recognition.line_hashes import KeyedHasher
from verifier.report import Discovery
from verifier.text import shorten

_NAME, _PATH = 200, 600


def former_name(name: str) -> str:
    """Of a whole name, or of its `index_key`."""
    return shorten(name, _NAME)


def former_identity(
    identity: Identity, discovery: Discovery, texts: Mapping[str, str], mapping: PathMapping, hasher: KeyedHasher
) -> Identity | None:
    """The identity that 0.1.0 gave this discovery, if that is another one. `texts` is `Run.former_texts`."""
    path, title, claim = identity.path, discovery.title, discovery.claim
    if not texts and max(len(identity.rule), len(path) + len(mapping.strip), len(identity.component)) <= _NAME:
        return None
    longest = _NAME if "://" in path else max(_PATH - len(mapping.strip) + len(mapping.add), 1)
    former = replace(
        identity,
        rule=former_name(identity.rule),
        path=shorten(path, longest),
        component=former_name(identity.component),
        message=message_hash(texts.get(title, title), texts.get(claim, claim), hasher),
    )
    return None if former == identity else former
