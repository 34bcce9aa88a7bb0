"""All that an installation holds, found through the model registry and file storage."""

from django.apps import apps
from django.core.files.storage import default_storage

from findings.source.stored_files import stored_files


def rows():
    models = apps.get_models(include_auto_created=True)
    return {model._meta.label: list(model._base_manager.order_by("pk").values()) for model in models}


def files():
    contents = {}
    for name in stored_files():
        with default_storage.open(name) as file:
            contents[name] = file.read()
    return contents


def everything():
    return rows(), files()
