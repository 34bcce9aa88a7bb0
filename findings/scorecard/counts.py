"""Counts that know which rows they counted."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

from findings.scorecard.figures import FindingCount, Rate
from findings.scorecard.sql_queries import ColumnFilters


@dataclass(frozen=True)
class GroupedCounts:
    population: str
    cells: list[dict[str, Any]]
    filters: ColumnFilters = field(default_factory=dict)

    def where(self, **wanted: str | Sequence[str]) -> "GroupedCounts":
        filters = {column: [value] if isinstance(value, str) else value for column, value in wanted.items()}
        kept = [cell for cell in self.cells if all(cell[column] in values for column, values in filters.items())]
        return GroupedCounts(self.population, kept, {**self.filters, **filters})

    def count(self, **wanted: str | Sequence[str]) -> FindingCount:
        part = self.where(**wanted)
        filters = {column: values for column, values in part.filters.items() if (column, *values) != ("run", "")}
        return FindingCount(
            sum(cell["n"] for cell in part.cells), urlencode({"of": self.population, **filters}, doseq=True)
        )

    def rate(self, **wanted: str | Sequence[str]) -> Rate:
        """Of all these cells."""
        return Rate.of(self.count(**wanted), self.count())

    def by(self, *columns: str) -> Iterator[tuple[tuple[str, ...], "GroupedCounts"]]:
        groups = defaultdict(list)
        for cell in self.cells:
            groups[tuple(cell[column] for column in columns)].append(cell)
        for values, cells in sorted(groups.items()):
            filters = {column: [value] for column, value in zip(columns, values, strict=True)}
            yield values, GroupedCounts(self.population, cells, {**self.filters, **filters})
