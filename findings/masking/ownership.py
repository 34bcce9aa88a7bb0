"""Which rows are a project's. The model registry says, so a new table needs no entry anywhere."""

from django.apps import apps
from django.db.models import DO_NOTHING, ForeignKey, Model, Q, QuerySet

from findings.models import Project


def owned_rows(project: Project) -> list[QuerySet[Model]]:
    """One query for each table, in an order in which they can be deleted: rows before those that they hang from."""
    paths = {model: _paths(model, ()) for model in apps.get_models(include_auto_created=True)}
    models = sorted(filter(paths.get, paths), key=lambda model: -max(map(len, paths[model])))
    return [
        model._base_manager.filter(Q.create([("__".join([*path, "pk"]), project.pk) for path in paths[model]], Q.OR))
        for model in models
    ]


def references(model: type[Model]) -> list["ForeignKey[Model, Model]"]:
    """A reference that does nothing on deletion marks a row that outlives what it names."""
    keys = (field for field in model._meta.concrete_fields if isinstance(field, ForeignKey))
    return [key for key in keys if key.remote_field.on_delete is not DO_NOTHING]


def _paths(model: type[Model], through: tuple[type[Model], ...]) -> list[tuple[str, ...]]:
    """The shortest way to the project that every row has; failing that, each way that some rows have."""
    if model is Project:
        return [()]
    keys = [key for key in references(model) if key.related_model not in (model, *through)]
    direct: list[tuple[str, ...]] = [(key.name,) for key in keys if key.related_model is Project and not key.null]
    if direct:
        return direct
    ways = {key: [(key.name, *rest) for rest in _paths(key.remote_field.model, (model, *through))] for key in keys}
    sure = [found for key, found in ways.items() if found and not key.null]
    return min(sure, key=lambda found: len(found[0])) if sure else [path for found in ways.values() for path in found]
