"""Exhibits as the ledger holds them: a placed exhibit that names its excerpt by digest."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import msgspec
from msgspec.structs import astuple, replace

from findings import models
from findings.db.bulk import copy_rows, digest_of, unknown_digests
from findings.db.prepared import fetch_prepared
from findings.ledger.event_data import EventData
from verifier.exhibit_placement import Excerpt, Placed

_EXCERPTS = "SELECT digest, text, before, after FROM findings_excerpt WHERE project_id = %s AND digest = ANY(%s)"


class Filed(Placed, frozen=True, gc=False, omit_defaults=True):
    """`excerpt` is empty in the database, and filled in by `with_excerpts`."""

    digest: str = ""


class EvidenceChangeData(EventData, frozen=True):
    """Of an event that says how a run changed a finding's exhibits, or the code next to them."""

    was: list[Filed]
    now: list[Filed]
    reopens: bool = False
    rewritten: bool = False  # An exhibit's own text changed.


@dataclass(frozen=True)
class Cited:
    """One of a finding's exhibits today."""

    key: str
    exhibit: Filed
    struck: bool = False
    supplied: bool = False  # By an analyst.


def filed(exhibit: Placed, excerpts: dict[str, Excerpt]) -> Filed:
    """Moves the exhibit's excerpt into `excerpts`, for `store_excerpts`."""
    digest = exhibit.excerpt.digest if exhibit.excerpt else ""
    if exhibit.excerpt:
        excerpts[digest] = exhibit.excerpt
    return replace(Filed(*astuple(exhibit)), excerpt=None, digest=digest)


def from_json(value: object) -> list[Filed]:
    return msgspec.convert(value, list[Filed])


def cite(
    claimed: Sequence[Filed],
    struck: Iterable[str] | None = None,
    added: Mapping[str, object] | None = None,
    reanchored: Mapping[str, object] | None = None,
) -> list[Cited]:
    """A run's exhibits with people's changes. A key follows an exhibit's role and text, so a strike outlives a move."""
    struck, seen, cited = set(struck or ()), Counter[str](), []
    for exhibit in claimed:
        name = digest_of(_own_text(exhibit))[:12]
        seen[name] += 1
        key = f"{name}-{seen[name]}"
        cited.append(Cited(key, exhibit, key in struck))
    for key, value in sorted((added or {}).items()):
        cited.append(Cited(key, msgspec.convert((reanchored or {}).get(key, value), Filed), key in struck, True))
    return cited


def standing(cited: Iterable[Cited]) -> list[Filed]:
    return [each.exhibit for each in cited if not each.struck]


def evidence_digest(exhibits: Iterable[Placed]) -> str:
    """What a decision rests on. It stays the same when code moves or its file is renamed."""
    return digest_of(sorted((*_own_text(exhibit), exhibit.status) for exhibit in exhibits))


def surroundings_digest(exhibits: Iterable[Placed]) -> str:
    return digest_of([(exhibit.mark.before, exhibit.mark.after) for exhibit in exhibits if exhibit.mark])


def _own_text(exhibit: Placed) -> tuple[str, str]:
    if exhibit.mark:
        return exhibit.role, exhibit.mark.text
    return exhibit.role, f"{exhibit.path}:{exhibit.sha256 if exhibit.status.found else ''}"


def store_excerpts(project_id: int, excerpts: Mapping[str, Excerpt]) -> None:
    """For imports, which hold the project's lock."""
    fresh = sorted(unknown_digests(models.Excerpt, project_id, excerpts))
    rows = ((project_id, digest, *astuple(excerpts[digest])) for digest in fresh)
    copy_rows(models.Excerpt, "project_id digest text before after", rows)


def load_excerpts(project_id: int, exhibits: Iterable[Filed]) -> dict[str, Excerpt]:
    digests = {exhibit.digest for exhibit in exhibits} - {""}
    rows = fetch_prepared(_EXCERPTS, [project_id, list(digests)]) if digests else []
    return {digest: Excerpt(*parts) for digest, *parts in rows}


def with_excerpts(exhibits: Iterable[Filed], excerpts: Mapping[str, Excerpt]) -> list[Filed]:
    return [replace(exhibit, excerpt=excerpts.get(exhibit.digest)) for exhibit in exhibits]
