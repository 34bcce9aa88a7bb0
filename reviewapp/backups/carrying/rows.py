from typing import TypeVar

from django.db.models import Model

ModelT = TypeVar("ModelT", bound=Model)


def copy_row(row: ModelT, **changes: object) -> ModelT:
    """Stores a row of the replaced tables under a new id. `changes` must renew its foreign keys."""
    values = {
        field.attname: getattr(row, field.attname) for field in row._meta.concrete_fields if not field.primary_key
    }
    return type(row)._base_manager.create(**values | changes)
