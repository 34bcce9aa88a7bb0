"""Lists that hold the words of flaws. They leave out what is under embargo, and count it."""

from collections.abc import Callable, Iterable
from typing import Generic

from django.db.models import Q, QuerySet
from ninja import Field

from reviewapp.api.paging import ModelT, Page, PageContent, PageItemT, Paging, paginate


class EmbargoPaging(Paging):
    embargoed: bool = Field(False, description="Include what is under embargo.")


class EmbargoPage(Page[PageItemT], Generic[PageItemT]):
    embargoed_left_out: int = Field(description="On all pages together.")


class EmbargoPageContent(PageContent[PageItemT]):
    embargoed_left_out: int


def paginate_unembargoed(
    rows: QuerySet[ModelT], held: Q, paging: EmbargoPaging, to_items: Callable[[list[ModelT]], Iterable[PageItemT]]
) -> EmbargoPageContent[PageItemT]:
    """`held` matches the rows that are under embargo."""
    shown, left_out = (rows, 0) if paging.embargoed else (rows.exclude(held), rows.filter(held).count())
    return {**paginate(shown, paging, to_items), "embargoed_left_out": left_out}
