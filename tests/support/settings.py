"""The live settings, with a data folder and a PostgreSQL cluster of this test process's own."""

import atexit
import gc
import os
import shutil
import sys
import tempfile

# Some images forbid bytecode files. Each test process, and each command that a test starts, would compile everything.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
gc.set_threshold(50_000, 20, 100)  # At the default, Python spends much of a run scanning Django's and pytest's objects.

for _name in [name for name in os.environ if name.startswith("PROOFDESK_") and not name.startswith("PROOFDESK_TEST_")]:
    if _name != "PROOFDESK_POSTGRES_BIN":
        del os.environ[_name]
os.environ.pop("DATABASE_URL", None)
os.environ.pop("CELERY_BROKER_URL", None)
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop running in the test's thread.

_folder = tempfile.mkdtemp(prefix="proofdesk-test-", dir="/tmp")
os.chmod(_folder, 0o711)
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
os.environ["PROOFDESK_HOME"] = os.path.join(_folder, "home")

from reviewapp.settings.live import *  # noqa: E402, F403

WHITENOISE_AUTOREFRESH = True  # Otherwise each test client lists and stats every static file.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
DATABASES["default"]["CONN_MAX_AGE"] = 0  # noqa: F405
DATABASES["default"]["OPTIONS"]["options"] = "-c synchronous_commit=off"  # noqa: F405
