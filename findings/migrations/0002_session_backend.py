"""A session names the backend that signed it in, and Django signs out one whose backend is not in the settings."""

from django.apps.registry import Apps
from django.contrib.auth import BACKEND_SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.utils import timezone


def name_djangos_backend(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    store = SessionStore()
    for session in apps.get_model("sessions", "Session").objects.filter(expire_date__gt=timezone.now()).iterator():
        data = store.decode(session.session_data)
        if data.get(BACKEND_SESSION_KEY) == "reviewapp.sign_in.loading.Backend":
            data[BACKEND_SESSION_KEY] = "django.contrib.auth.backends.ModelBackend"
            session.session_data = store.encode(data)
            session.save(update_fields=["session_data"])


class Migration(migrations.Migration):
    dependencies = [("findings", "0001_initial"), ("sessions", "0001_initial")]

    operations = [migrations.RunPython(name_djangos_backend, migrations.RunPython.noop)]
