"""Exhibits as the ledger holds them: a placed exhibit that names its excerpt by digest."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import msgspec
from msgspec.structs import astuple, replace

from findings import models
from findings.db.bulk import copy_rows, digest_of, missing_digests, run_sql
from findings.ledger.event_data import EventData, NewCaller
from verifier.excerpts import RedactedExcerpt, redacted_again
from verifier.exhibit_placement import PlacedExhibit

_EXCERPTS = "SELECT digest, text, before, after FROM findings_excerpt WHERE project_id = %s AND digest = ANY(%s)"


class StoredExhibit(PlacedExhibit, frozen=True, gc=False, omit_defaults=True):
    """`excerpt` is empty in the database, and filled in by `with_excerpts`."""

    digest: str = ""

    @property
    def digests(self) -> list[str]:
        """Of its excerpts: its own lines, and those that feed it."""
        return list(filter(None, [self.digest, self.feeds.digest if self.feeds else ""]))


class EvidenceChangeData(EventData, frozen=True):
    """Of an event that says how a run changed a finding's exhibits, or the code next to them."""

    was: list[StoredExhibit]
    now: list[StoredExhibit]
    reopens: bool = False
    rewritten: bool = False  # An exhibit's own code changed, or what its sink rests on.
    callers: tuple[NewCaller, ...] = ()  # The first of those that its function has gained.


@dataclass(frozen=True)
class FindingExhibit:
    """One of a finding's exhibits today."""

    key: str
    exhibit: StoredExhibit
    struck: bool = False
    supplied: bool = False  # By an analyst.


def to_stored_exhibit(exhibit: PlacedExhibit, excerpts: dict[str, RedactedExcerpt]) -> StoredExhibit:
    """Moves the exhibit's excerpts into `excerpts`, for `store_excerpts`."""
    digest = exhibit.excerpt.digest if exhibit.excerpt else ""
    if exhibit.excerpt:
        excerpts[digest] = exhibit.excerpt
    if (feeds := exhibit.feeds) and feeds.excerpt:
        excerpts[feeds.digest], feeds = feeds.excerpt, replace(feeds, excerpt=None)
    return replace(StoredExhibit(*astuple(exhibit)), excerpt=None, digest=digest, feeds=feeds)


def exhibits_from_json(value: object) -> list[StoredExhibit]:
    return msgspec.convert(value, list[StoredExhibit])


def finding_exhibits(
    claimed: Sequence[StoredExhibit],
    struck: Iterable[str] | None = None,
    added: Mapping[str, object] | None = None,
    reanchored: Mapping[str, object] | None = None,
) -> list[FindingExhibit]:
    """A run's exhibits with people's changes. A key follows an exhibit's role and text, so a strike outlives a move."""
    struck, seen, cited = set(struck or ()), Counter[str](), []
    for exhibit in claimed:
        name = digest_of(_own_text(exhibit))[:12]
        seen[name] += 1
        key = f"{name}-{seen[name]}"
        cited.append(FindingExhibit(key, exhibit, key in struck))
    for key, value in sorted((added or {}).items()):
        exhibit = msgspec.convert((reanchored or {}).get(key, value), StoredExhibit)
        cited.append(FindingExhibit(key, exhibit, key in struck, supplied=not exhibit.written_at))
    return cited


def active_exhibits(cited: Iterable[FindingExhibit]) -> list[StoredExhibit]:
    return [each.exhibit for each in cited if not each.struck]


def evidence_digest(exhibits: Iterable[PlacedExhibit]) -> str:
    """What a decision rests on. It stays the same when code moves or its file is renamed."""
    return digest_of(sorted((*_own_text(exhibit), exhibit.status) for exhibit in exhibits))


def surroundings_digest(exhibits: Iterable[PlacedExhibit]) -> str:
    """If this and the evidence are as they were, no decision can have lapsed."""
    return digest_of(
        [(each.mark.before, each.mark.after, each.mark.siblings, *_upstream(each)) for each in exhibits if each.mark]
    )


def _upstream(exhibit: PlacedExhibit) -> tuple[str, ...]:
    return (exhibit.feeds.function, exhibit.feeds.fingerprint, *exhibit.feeds.guards) if exhibit.feeds else ()


def _own_text(exhibit: PlacedExhibit) -> tuple[str, str]:
    if exhibit.mark:
        return exhibit.role, exhibit.mark.text
    return exhibit.role, f"{exhibit.path}:{exhibit.sha256 if exhibit.status.found else ''}"


def store_excerpts(project_id: int, excerpts: Mapping[str, RedactedExcerpt]) -> None:
    """For imports, which hold the project's lock."""
    fresh = sorted(missing_digests(models.Excerpt, project_id, excerpts))
    rows = ((project_id, digest, *astuple(excerpts[digest])) for digest in fresh)
    copy_rows(models.Excerpt, "project_id digest text before after", rows)


def load_excerpts(project_id: int, exhibits: Iterable[StoredExhibit]) -> dict[str, RedactedExcerpt]:
    paths = {digest: exhibit.path for exhibit in exhibits for digest in exhibit.digests}
    rows = run_sql(_EXCERPTS, project_id, list(paths)) if paths else []
    return {digest: redacted_again(RedactedExcerpt(*parts), paths[digest]) for digest, *parts in rows}


def with_excerpts(exhibits: Iterable[StoredExhibit], excerpts: Mapping[str, RedactedExcerpt]) -> list[StoredExhibit]:
    return [
        replace(
            each,
            excerpt=excerpts.get(each.digest),
            feeds=each.feeds and replace(each.feeds, excerpt=excerpts.get(each.feeds.digest)),
        )
        for each in exhibits
    ]
