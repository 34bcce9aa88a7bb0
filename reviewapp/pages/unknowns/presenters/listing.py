"""What the list of unknowns and the board of tests show."""

from dataclasses import dataclass, field

from django.utils.functional import cached_property

from findings.access import Access, assignable
from findings.models import Unknown
from findings.queue.filters import BLANK
from findings.queue.rows import Capped, Cursor
from findings.triage.actions.bulk import LIMIT
from findings.unknowns import listing
from findings.unknowns.listing import CLOSED, GROUPINGS, GROUPS, Group, Wanted
from findings.vocabulary import Stage
from reviewapp.pages.unknowns.forms.steps import query_of
from verifier.vocabulary import Severity, UnknownType

_TABS: dict[str, str] = {"": "All open", **{each: each.label for each in UnknownType}, CLOSED: "Closed"}
_CHIPS = ("stage", "consumer", "component", "asks")


@dataclass
class UnknownsPage:
    access: Access
    wanted: Wanted
    group: str = ""
    after: Cursor | None = None
    # Of a bulk action that did not go through for all:
    message: str = ""
    refusals: dict[int, str] = field(default_factory=dict)
    ticked: list[int] = field(default_factory=list)
    typed: dict[str, str] = field(default_factory=dict)

    types, severities, groupings = tuple(UnknownType), tuple(reversed(Severity)), GROUPINGS
    nobody, limit = BLANK, LIMIT

    @property
    def query(self) -> str:
        return query_of(self.wanted)

    @property
    def tabs(self) -> list[tuple[str, Capped, str, bool]]:
        counts, wanted = listing.tab_counts(self.access.project, self.wanted), self.wanted
        current = UnknownType.NEEDS_RUNTIME_TEST if wanted.stage else wanted.type
        return [
            (words, counts[tab], query_of(wanted, type=tab, stage="", group=self.group), tab == current)
            for tab, words in _TABS.items()
        ]

    @property
    def chips(self) -> list[tuple[str, str, str]]:
        """Filters that have no control of their own, each with the query that lacks it."""
        chosen = {name: value for name in _CHIPS if (value := getattr(self.wanted, name))}
        return [(name, value, query_of(self.wanted, **{name: ""})) for name, value in chosen.items()]

    @property
    def filtered(self) -> bool:
        return self.wanted != Wanted(type=self.wanted.type)

    @cached_property
    def people(self) -> list[str]:
        names = assignable(self.access.project)
        return sorted({*names, *([self.access.user.username] if self.access.can_test else [])})

    @cached_property
    def _page(self) -> tuple[list[Unknown], Cursor | None]:
        return listing.page(listing.matching(self.access.project, self.wanted), self.after)

    @property
    def rows(self) -> list[Unknown]:
        return self._page[0]

    @property
    def more(self) -> str:
        return query_of(self.wanted, after=self._page[1]) if self._page[1] else ""

    @cached_property
    def _groups(self) -> list[Group]:
        return listing.groups(listing.matching(self.access.project, self.wanted), self.group)

    @property
    def groups(self) -> list[tuple[Group, str]]:
        return [(each, query_of(self.wanted, **{self.group: each.name or BLANK})) for each in self._groups[:GROUPS]]

    @property
    def more_groups(self) -> bool:
        return len(self._groups) > GROUPS

    @cached_property
    def columns(self) -> list[tuple[Stage, Capped, list[Unknown], str]]:
        """Each with the query that lists all of it."""
        board = listing.board(self.access.project, self.wanted)
        return [(stage, size, tests, query_of(self.wanted, stage=stage)) for stage, size, tests in board]

    @property
    def has_tests(self) -> bool:
        return any(tests for _, _, tests, _ in self.columns)
