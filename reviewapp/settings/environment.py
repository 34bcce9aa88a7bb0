"""Reads the settings of a deployment. A refusal never repeats a value, which can hold a password."""

import json
import os
from typing import Any
from urllib.parse import SplitResult, urlsplit

import dj_database_url

from reviewapp.data_folder import DataFolder
from verifier.errors import BadInput
from verifier.unencrypted import needs_encryption, require_encrypted_url, require_encryption

# A machine that vanishes closes no connection. These make both ends notice, so that its jobs' locks are freed.
_CONNECTION = {"connect_timeout": 10, "keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}
_SERVER_SIDE = (
    "-c tcp_keepalives_idle=30 -c tcp_keepalives_interval=10 -c tcp_keepalives_count=3 "
    "-c client_connection_check_interval=5s"
)
_TLS_MODES = ("require", "verify-ca", "verify-full")


def database() -> dict[str, Any] | None:
    if not (url := os.environ.get("DATABASE_URL")):
        return None
    refusal = BadInput("DATABASE_URL must read postgres://USER:PASSWORD@HOST:PORT/NAME, with each part URL-encoded.")
    try:
        stated: dict[str, Any] = dict(dj_database_url.parse(url))
    except ValueError:
        raise refusal from None
    if stated["ENGINE"] != "django.db.backends.postgresql" or not stated["NAME"]:
        raise refusal
    options = _CONNECTION | {"options": _SERVER_SIDE} | stated.get("OPTIONS", {})
    for host in str(options.get("host") or stated["HOST"]).split(","):
        if host and not host.startswith(("/", "@")) and needs_encryption(host):  # Those two are unix sockets.
            mode = options.setdefault("sslmode", os.environ.get("PGSSLMODE", "require"))
            require_encryption(host, "DATABASE_URL's password", "Set sslmode=require", encrypted=mode in _TLS_MODES)
    return stated | {"OPTIONS": options}


def broker_url() -> str:
    url = os.environ.get("CELERY_BROKER_URL") or "filesystem://"
    try:
        parts = urlsplit(url)
    except ValueError:
        raise BadInput("CELERY_BROKER_URL must read like rediss://:PASSWORD@HOST:PORT/0.") from None
    if parts.password and parts.hostname:
        require_encrypted_url(url, "CELERY_BROKER_URL's password", "rediss")
    return url


def base_url(home: DataFolder) -> SplitResult:
    refusal = BadInput("PROOFDESK_BASE_URL must read like https://proofdesk.example.com, with no path.")
    try:
        address = urlsplit((os.environ.get("PROOFDESK_BASE_URL") or home.address()).rstrip("/"))
    except ValueError:
        raise refusal from None
    if address.scheme not in ("http", "https") or not address.hostname or address.path or address.query:
        raise refusal
    require_encrypted_url(address.geturl(), "With this PROOFDESK_BASE_URL, passwords and sign-in links")
    return address


def file_storage() -> dict[str, Any]:
    if not (stated := os.environ.get("PROOFDESK_STORAGE")):
        return {"BACKEND": "reviewapp.services.storage.FolderStorage"}
    try:
        storage = json.loads(stated)
    except ValueError:
        storage = None
    if not isinstance(storage, dict) or "BACKEND" not in storage:
        raise BadInput('PROOFDESK_STORAGE must be JSON like {"BACKEND": "…", "OPTIONS": {…}}.')
    return storage


def secret_key(home: DataFolder) -> str:
    if stated := os.environ.get("PROOFDESK_SECRET_KEY"):
        return stated
    if os.environ.get("PROOFDESK_STORAGE"):
        raise BadInput("With PROOFDESK_STORAGE no folder is shared, so every process needs PROOFDESK_SECRET_KEY.")
    return home.secret_key()
