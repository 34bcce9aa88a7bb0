"""What the list of unknowns and the board of tests show."""

from dataclasses import dataclass, field

from django.utils.functional import cached_property

from findings.access import ProjectAccess, assignable_usernames
from findings.models import Unknown
from findings.queue.filters import BLANK
from findings.queue.rows import CappedCount, Cursor
from findings.triage.actions.bulk import BULK_LIMIT
from findings.unknowns import listing
from findings.unknowns.listing import CLOSED, GROUPINGS, MAX_GROUPS, UnknownFilter, UnknownGroup
from findings.vocabulary import BoardStage
from reviewapp.pages.unknowns.forms.steps import unknown_filter_query
from verifier.vocabulary import Severity, UnknownType

_TABS: dict[str, str] = {"": "All open", **{each: each.label for each in UnknownType}, CLOSED: "Closed"}
_CHIPS = ("stage", "consumer", "component", "asks")


@dataclass
class UnknownListPage:
    access: ProjectAccess
    wanted: UnknownFilter
    group: str = ""
    after: Cursor | None = None
    # Of a bulk action that did not go through for all:
    message: str = ""
    refusals: dict[int, str] = field(default_factory=dict)
    ticked: list[int] = field(default_factory=list)
    typed: dict[str, str] = field(default_factory=dict)

    types, severities, groupings = tuple(UnknownType), tuple(reversed(Severity)), GROUPINGS
    nobody, limit = BLANK, BULK_LIMIT

    @property
    def query(self) -> str:
        return unknown_filter_query(self.wanted)

    @property
    def tabs(self) -> list[tuple[str, CappedCount, str, bool]]:
        counts, wanted = listing.tab_counts(self.access.project, self.wanted), self.wanted
        current = UnknownType.NEEDS_RUNTIME_TEST if wanted.stage else wanted.type
        return [
            (words, counts[tab], unknown_filter_query(wanted, type=tab, stage="", group=self.group), tab == current)
            for tab, words in _TABS.items()
        ]

    @property
    def chips(self) -> list[tuple[str, str, str]]:
        """Filters that have no control of their own, each with the query that lacks it."""
        chosen = {name: value for name in _CHIPS if (value := getattr(self.wanted, name))}
        return [(name, value, unknown_filter_query(self.wanted, **{name: ""})) for name, value in chosen.items()]

    @property
    def filtered(self) -> bool:
        return self.wanted != UnknownFilter(type=self.wanted.type)

    @cached_property
    def people(self) -> list[str]:
        names = assignable_usernames(self.access.project)
        return sorted({*names, *([self.access.user.username] if self.access.can_test else [])})

    @cached_property
    def _page(self) -> tuple[list[Unknown], Cursor | None]:
        return listing.page(listing.matching(self.access.project, self.wanted), self.after)

    @property
    def rows(self) -> list[Unknown]:
        return self._page[0]

    @property
    def more(self) -> str:
        return unknown_filter_query(self.wanted, after=self._page[1]) if self._page[1] else ""

    @cached_property
    def _groups(self) -> list[UnknownGroup]:
        return listing.groups(listing.matching(self.access.project, self.wanted), self.group)

    @property
    def groups(self) -> list[tuple[UnknownGroup, str]]:
        return [
            (each, unknown_filter_query(self.wanted, **{self.group: each.name or BLANK}))
            for each in self._groups[:MAX_GROUPS]
        ]

    @property
    def more_groups(self) -> bool:
        return len(self._groups) > MAX_GROUPS

    @cached_property
    def columns(self) -> list[tuple[BoardStage, CappedCount, list[Unknown], str]]:
        """Each with the query that lists all of it."""
        board = listing.board(self.access.project, self.wanted)
        return [(stage, size, tests, unknown_filter_query(self.wanted, stage=stage)) for stage, size, tests in board]

    @property
    def has_tests(self) -> bool:
        return any(tests for _, _, tests, _ in self.columns)
