"""Finds leaked text in every column and stored file of a project."""

from collections.abc import Sequence
from typing import NamedTuple

from django.core.files.storage import default_storage

from findings.masking.stored_text import encodings, is_frozen, rows_holding
from findings.models import Project, Publication
from findings.models.publications import Amendment
from findings.source.stored_files import project_files


class LeakLocation(NamedTuple):
    name: str
    number: int
    frozen: bool = False
    masked_when_shown: bool = False

    def __str__(self) -> str:
        return f"{self.name}: {self.number:,}"


def leak_locations(project: Project, pieces: Sequence[str]) -> list[LeakLocation]:
    found = [
        LeakLocation(
            str(rows.model._meta.verbose_name_plural).replace("rys", "ries"),
            rows.count(),
            frozen=is_frozen(rows.model),
            masked_when_shown=rows.model in (Publication, Amendment),
        )
        for rows in rows_holding(project, pieces)
    ]
    files = sum(_file_holds(name, pieces) for name in project_files(project.pk) if "/sources/" not in name)
    return sorted(place for place in [*found, LeakLocation("stored files", files, True)] if place.number)


def _file_holds(name: str, pieces: Sequence[str]) -> bool:
    spellings = [spelling.encode() for spelling in encodings(pieces)]
    overlap, window = max(map(len, spellings)), b""
    try:
        with default_storage.open(name) as file:
            for chunk in file.chunks():
                window = window[-overlap:] + chunk
                if any(spelling in window for spelling in spellings):
                    return True
    except FileNotFoundError:  # Its job has just ended.
        pass
    return False
