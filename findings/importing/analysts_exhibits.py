"""Analysts' exhibits belong to the finding, so they are searched for again in each new source."""

import msgspec

from findings.evidence.exhibits import finding_exhibits, store_excerpts
from findings.importing.earlier_evidence import with_spans
from findings.importing.following import ExhibitFollower, Sought
from findings.importing.staging import StagedDiscovery
from findings.models import Finding
from verifier.recognition.line_hashes import KeyedHasher
from verifier.sources import Source


def reanchor(
    project_id: int, findings: list[Finding], staged: dict[int, StagedDiscovery], source: Source, hasher: KeyedHasher
) -> dict[int, dict[str, object]]:
    """The exhibits as they stand in this source, by finding id and key."""
    stored = {each.pk: finding_exhibits([], None, each.added, each.track.reanchored) for each in findings}
    earlier = with_spans(project_id, {pk: [each.exhibit for each in listed] for pk, listed in stored.items()}, hasher)
    keys, sought = [], []
    for pk, listed in stored.items():
        now = staged[pk]
        for each, old in zip(listed, earlier[pk], strict=True):
            renamed = now.known and old.path == now.known.identity.path and old.path not in source.sizes
            keys.append((pk, each.key))
            sought.append(Sought(old, now.identity.path if renamed else old.path))
    follower = ExhibitFollower(project_id, source, hasher)
    placed: dict[int, dict[str, object]] = {}
    for (pk, key), new in zip(keys, follower.follow(sought), strict=True):
        placed.setdefault(pk, {})[key] = msgspec.to_builtins(new)
    store_excerpts(project_id, follower.excerpts)
    return placed
