"""Django's database sessions and its accounts. Every request loads one of each, so those two queries are prepared."""

from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import DateTimeField, TextField
from django.utils import timezone

from findings.db.prepared import Prepared, Slot

_USER = Prepared(lambda: User.objects.filter(pk=Slot("id")))
_SESSION = Prepared(
    lambda: Session.objects.filter(session_key=Slot("key", TextField()), expire_date__gt=Slot("now", DateTimeField()))
)


class SessionStore(db.SessionStore):
    def _get_session_from_db(self) -> Session | None:
        key = self.session_key or ""
        for session in _SESSION(key=key, now=timezone.now()) if key.isalnum() else ():
            return session
        self._session_key = None
        return None


class Backend(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        return next(filter(self.user_can_authenticate, _USER(id=user_id)), None)
