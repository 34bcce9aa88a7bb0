"""Django's database sessions. The class's name salts every stored session, so renaming it signs everyone out."""

import time
from typing import Any

from django.contrib.sessions.backends import db

PROVIDER_SESSION_SECONDS = 12 * 3600
_SIGN_IN_STEPS = "account_authentication_methods"  # allauth's record of how and when the session was signed in.


class SessionStore(db.SessionStore):
    def __init__(self, session_key: str | None = None) -> None:
        """Ignores a cookie that cannot be a key. PostgreSQL would answer one that holds a NUL with an error."""
        super().__init__(session_key if session_key and session_key.isalnum() else None)

    def load(self) -> dict[str, Any]:
        """A provider tells nobody that it has closed an account, so a session that it vouched for expires early."""
        data: dict[str, Any] = super().load()
        vouched = [step["at"] for step in data.get(_SIGN_IN_STEPS, ()) if step["method"] == "socialaccount"]
        if vouched and time.time() - max(vouched) >= PROVIDER_SESSION_SECONDS:
            self._session_key = None  # As Django does for an expired one.
            return {}
        return data
