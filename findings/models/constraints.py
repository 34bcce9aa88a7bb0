"""What PostgreSQL enforces for the ledger."""

import pgtrigger
from django.db import models

from verifier.vocabulary import LabelledEnum


def append_only() -> list[pgtrigger.Trigger]:
    """A trigger on the statement, so that it also fires for TRUNCATE."""
    refusal = "RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;"
    changes = pgtrigger.Update | pgtrigger.Delete | pgtrigger.Truncate
    return [
        pgtrigger.Trigger(
            name="append_only", when=pgtrigger.Before, operation=changes, level=pgtrigger.Statement, func=refusal
        )
    ]


def one_of(field: str, words: type[LabelledEnum], *, blank: bool = False) -> models.CheckConstraint:
    values = [word.value for word in words] + [""] * blank
    return models.CheckConstraint(condition=models.Q(**{f"{field}__in": values}), name=f"%(class)s_{field}_is_known")
