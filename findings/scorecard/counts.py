"""Grouped counts that remember their filters, so that each figure can link to the findings behind it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urlencode

from findings.scorecard.figures import FindingCount, Rate
from findings.scorecard.sql_queries import ColumnFilters


class Cell(NamedTuple):
    """One row of a GROUP BY: a value for each of the population's columns, and how many rows have those values."""

    values: dict[str, str]
    size: int


@dataclass(frozen=True)
class GroupedCounts:
    population: str  # A key of `COLUMNS`.
    cells: list[Cell]
    filters: ColumnFilters = field(default_factory=dict)

    @property
    def size(self) -> int:
        return sum(cell.size for cell in self.cells)

    def where(self, **wanted: str | Sequence[str]) -> "GroupedCounts":
        filters = {column: [value] if isinstance(value, str) else value for column, value in wanted.items()}
        kept = [cell for cell in self.cells if all(cell.values[column] in values for column, values in filters.items())]
        return GroupedCounts(self.population, kept, {**self.filters, **filters})

    def count(self, **wanted: str | Sequence[str]) -> FindingCount:
        part = self.where(**wanted)
        filters = {column: values for column, values in part.filters.items() if (column, *values) != ("run", "")}
        return FindingCount(part.size, urlencode({"of": self.population, **filters}, doseq=True))

    def rate(self, **wanted: str | Sequence[str]) -> Rate:
        """The share of these cells' rows that match `wanted`."""
        return Rate.of(self.count(**wanted), self.count())

    def by(self, *columns: str) -> Iterator[tuple[tuple[str, ...], "GroupedCounts"]]:
        groups = defaultdict(list)
        for cell in self.cells:
            groups[tuple(cell.values[column] for column in columns)].append(cell)
        for values, cells in sorted(groups.items()):
            filters = {column: [value] for column, value in zip(columns, values, strict=True)}
            yield values, GroupedCounts(self.population, cells, {**self.filters, **filters})
