"""Finds leaked text in every column and stored file of a project, and masks it wherever that breaks no digest."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from django.contrib.postgres.fields import ArrayField
from django.core.files.storage import default_storage
from django.db.models import CharField, JSONField, Model, Q, QuerySet, TextField
from django.db.models.functions import Cast

from findings.evidence.purged_text import mask_pieces
from findings.evidence.text_fields import rewrite_text
from findings.models import Anchoring, Discovery, Excerpt, Project, Publication, Rule, Verification
from findings.models.publications import Amendment
from findings.models.reviews import Answer, CoveragePage
from findings.source.stored_files import project_files
from findings.upkeep.purging.ownership import owned_rows

# Their digests only tell an import that it has seen a row before. Any other table's digest vouches for its text.
_KNOWN_BY_DIGEST = (Excerpt, Discovery, Anchoring, Verification, Rule)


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
            frozen=_is_frozen(rows.model),
            masked_when_shown=rows.model in (Publication, Amendment),
        )
        for rows in _rows_holding(project, pieces)
    ]
    files = sum(_file_holds(name, pieces) for name in project_files(project.pk) if "/sources/" not in name)
    return sorted(place for place in [*found, LeakLocation("stored files", files, True)] if place.number)


def mask_everywhere(project: Project, pieces: Sequence[str]) -> list[Model]:
    """Returns the rows that it changed. The caller has lifted the append-only triggers."""
    changed: list[Model] = []
    for rows in _rows_holding(project, pieces):
        if rows.model is Answer:  # Only kept so that it need not be paid for again.
            rows.delete()
        elif rows.model is CoveragePage:  # A cache, whose pages are rebuilt together.
            CoveragePage.objects.filter(project__in=rows.values("project")).delete()
        elif not _is_frozen(rows.model):
            changed += [row for row in rows.select_for_update(no_key=True, of=["self"]) if _mask(row, pieces)]
    return changed


def _mask(row: Model, pieces: Sequence[str]) -> bool:
    old = {name: getattr(row, name) for name in _text_columns(type(row))}
    new = rewrite_text(old, lambda text: mask_pieces(text, pieces))
    changes = {name: value for name, value in new.items() if value != old[name]}
    return bool(changes and type(row)._base_manager.filter(pk=row.pk).update(**changes))


def _rows_holding(project: Project, pieces: Sequence[str]) -> Iterator[QuerySet[Model]]:
    for rows in owned_rows(project):
        if names := _text_columns(rows.model):
            holds = Q()
            for name in names:
                for spelling in _encodings(pieces):
                    holds |= Q(**{f"written_{name}__contains": spelling})
            yield rows.alias(**{f"written_{name}": Cast(name, TextField()) for name in names}).filter(holds)


def _encodings(pieces: Sequence[str]) -> set[str]:
    """As it stands in text, in JSON and in an array."""
    in_json = {json.dumps(piece, ensure_ascii=False)[1:-1] for piece in pieces}
    return {*pieces, *in_json, *(piece.replace("\\", "\\\\").replace('"', '\\"') for piece in pieces)}


def _text_columns(model: type[Model]) -> list[str]:
    kinds = (TextField, CharField, JSONField, ArrayField)
    return [field.name for field in model._meta.concrete_fields if isinstance(field, kinds) and not field.choices]


def _is_frozen(model: type[Model]) -> bool:
    return "digest" in _text_columns(model) and model not in _KNOWN_BY_DIGEST


def _file_holds(name: str, pieces: Sequence[str]) -> bool:
    spellings = [spelling.encode() for spelling in _encodings(pieces)]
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
