"""Every finding that matches a filter, for a bulk action."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from findings.db.bulk import digest_of
from findings.errors import Refused
from findings.models.findings import severity_at
from findings.queue.filters import QueueFilter
from findings.queue.listing import QueueListing
from verifier.vocabulary import Severity

MAX_MATCHES = 50_000
_LISTED_KINDS = 12


class MatchKind(NamedTuple):
    severity: Severity
    state: str
    tool: str
    rule: str


class AllMatches(NamedTuple):
    versions: dict[int, int]  # By finding id.
    project_ids: set[int]
    kinds: list[tuple[MatchKind, int]]  # The most severe ones, each with how many findings.
    digest: str  # Changes when a finding comes, goes, or gets another version or severity.

    @property
    def unlisted(self) -> int:
        return len(self.versions) - sum(number for _, number in self.kinds)


def all_matches(project_ids: Sequence[int], wanted: QueueFilter, but: Collection[int] = ()) -> AllMatches:
    findings = QueueListing(project_ids, wanted).most_urgent(MAX_MATCHES + 1).order_by("place", "id")
    rows = list(findings.values_list("id", "version", "place", "project", "state", "tool", "rule")[: MAX_MATCHES + 1])
    rows = [row for row in rows if row[0] not in but] if len(rows) <= MAX_MATCHES else rows
    if not rows:
        raise Refused("No finding that you can decide matches these filters.")
    if len(rows) > MAX_MATCHES:
        raise Refused(f"More than {MAX_MATCHES:,} findings match. Narrow the filters.")
    kinds = Counter(MatchKind(severity_at(place), *rest) for _, _, place, _, *rest in rows)
    return AllMatches(
        {row[0]: row[1] for row in rows},
        {row[3] for row in rows},
        list(kinds.items())[:_LISTED_KINDS],
        digest_of([row[:3] for row in rows]),
    )
