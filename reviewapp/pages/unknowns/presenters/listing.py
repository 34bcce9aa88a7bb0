"""What the list of unknowns and the board of tests show."""

from dataclasses import dataclass, field

from django.utils.functional import cached_property

from findings.access import ProjectAccess, assignable_usernames
from findings.models import Unknown
from findings.queue.filters import BLANK
from findings.queue.rows import CappedCount, Cursor
from findings.triage.actions.bulk import BULK_LIMIT
from findings.unknowns import listing
from findings.unknowns.actions.change_type import may_retype
from findings.unknowns.listing import CLOSED, GROUPINGS, MAX_GROUPS, UnknownFilter, UnknownGroup
from findings.vocabulary import BoardStage
from reviewapp.pages.unknowns.forms.steps import unknown_filter_query
from verifier.vocabulary import Severity, UnknownType

_TABS: dict[str, str] = {"": "All open", **{each: each.label for each in UnknownType}, CLOSED: "Closed"}
_CHIPS = ("stage", "consumer", "asks")


@dataclass
class UnknownListPage:
    access: ProjectAccess
    active_filter: UnknownFilter
    group: str = ""
    after: Cursor | None = None
    all_selected: bool = False  # Every row is shown and ticked, so that nothing changes which the person cannot see.
    # Set when a bulk action was refused for some unknowns:
    message: str = ""
    refusals: dict[int, str] = field(default_factory=dict)
    retry_ids: list[int] = field(default_factory=list)
    posted: dict[str, str] = field(default_factory=dict)

    types, severities, groupings = tuple(UnknownType), tuple(reversed(Severity)), GROUPINGS
    nobody, limit = BLANK, BULK_LIMIT

    @property
    def query(self) -> str:
        return unknown_filter_query(self.active_filter)

    @property
    def tabs(self) -> list[tuple[str, CappedCount, str, bool]]:
        counts, active_filter = listing.tab_counts(self.access.project, self.active_filter), self.active_filter
        current = UnknownType.NEEDS_RUNTIME_TEST if active_filter.stage else active_filter.type
        return [
            (
                words,
                counts[tab],
                unknown_filter_query(active_filter, type=tab, stage="", group=self.group),
                tab == current,
            )
            for tab, words in _TABS.items()
        ]

    @property
    def chips(self) -> list[tuple[str, str, str]]:
        """Filters that have no control of their own, each with the query that lacks it."""
        chosen = {name: value for name in _CHIPS if (value := getattr(self.active_filter, name))}
        return [(name, value, unknown_filter_query(self.active_filter, **{name: ""})) for name, value in chosen.items()]

    @property
    def filtered(self) -> bool:
        return self.active_filter != UnknownFilter(type=self.active_filter.type)

    @cached_property
    def people(self) -> list[str]:
        names = assignable_usernames(self.access.project)
        return sorted({*names, *([self.access.user.username] if self.access.can_test else [])})

    @cached_property
    def _page(self) -> tuple[list[Unknown], Cursor | None]:
        size = BULK_LIMIT if self.all_selected else listing.PAGE
        return listing.page(listing.matching(self.access.project, self.active_filter), self.after, size)

    @cached_property
    def rows(self) -> list[Unknown]:
        """After a refusal, also each selected one that is on another page or no longer matches."""
        rows = self._page[0]
        if elsewhere := set(self.retry_ids) - {row.pk for row in rows}:
            rows = rows + listing.page(self.access.project.unknowns.filter(pk__in=elsewhere), None, BULK_LIMIT)[0]
        return rows

    @property
    def may_retype(self) -> bool:
        return any(may_retype(self.access, row) for row in self.rows)

    @cached_property
    def selected_ids(self) -> set[int]:
        return {row.pk for row in self.rows} if self.all_selected else set(self.retry_ids)

    @property
    def select_all(self) -> str:
        return unknown_filter_query(self.active_filter, select="all")

    @property
    def more(self) -> str:
        return unknown_filter_query(self.active_filter, after=self._page[1]) if self._page[1] else ""

    @cached_property
    def _groups(self) -> list[UnknownGroup]:
        return listing.groups(listing.matching(self.access.project, self.active_filter), self.group)

    @property
    def groups(self) -> list[tuple[UnknownGroup, str]]:
        return [
            (each, unknown_filter_query(self.active_filter, **{self.group: each.name or BLANK}))
            for each in self._groups[:MAX_GROUPS]
        ]

    @property
    def more_groups(self) -> bool:
        return len(self._groups) > MAX_GROUPS

    @cached_property
    def columns(self) -> list[tuple[BoardStage, CappedCount, list[Unknown], str]]:
        """Each with the query that lists all of it."""
        board = listing.board(self.access.project, self.active_filter)
        return [
            (stage, size, tests, unknown_filter_query(self.active_filter, stage=stage)) for stage, size, tests in board
        ]

    @property
    def has_tests(self) -> bool:
        return any(tests for _, _, tests, _ in self.columns)
