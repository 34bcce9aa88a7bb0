import os
import warnings
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from reviewapp.home import Home
from reviewapp.services import postgres
from reviewapp.settings.base import *  # noqa: F403

_home = Home.find()

SECRET_KEY = os.environ.get("PROOFDESK_SECRET_KEY") or _home.secret_key()
MEDIA_ROOT = _home.folder("files")

PROOFDESK_BASE_URL = (os.environ.get("PROOFDESK_BASE_URL") or _home.address()).rstrip("/")
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", urlsplit(PROOFDESK_BASE_URL).hostname or "localhost"]
CSRF_TRUSTED_ORIGINS = [PROOFDESK_BASE_URL]

_database: dict[str, Any] = {
    "ENGINE": "django.db.backends.postgresql",
    "HOST": str(_home.socket_folder),
    "PORT": 5432,
    "USER": postgres.USER,
    "NAME": postgres.DATABASE,
}
if os.environ.get("DATABASE_URL"):
    _database = dict(dj_database_url.config())
DATABASES = {"default": _database | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}

CELERY_BROKER_URL = os.environ.get("CELERY_BROKER_URL") or "filesystem://"
if CELERY_BROKER_URL == "filesystem://":
    _broker = _home.folder("broker")
    (_broker / "messages").mkdir(exist_ok=True)
    CELERY_BROKER_TRANSPORT = "reviewapp.services.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "data_folder_in": str(_broker / "messages"),
        "data_folder_out": str(_broker / "messages"),
        "control_folder": str(_broker / "control"),
        "polling_interval": 0.1,
    }

warnings.filterwarnings("ignore", message="You're running the worker with superuser privileges")
