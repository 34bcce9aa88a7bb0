"""Django's database sessions. The class's name salts every stored session, so renaming it signs everyone out."""

from django.contrib.sessions.backends import db


class SessionStore(db.SessionStore):
    def __init__(self, session_key: str | None = None) -> None:
        """Ignores a cookie that cannot be a key. PostgreSQL would answer one that holds a NUL with an error."""
        super().__init__(session_key if session_key and session_key.isalnum() else None)
