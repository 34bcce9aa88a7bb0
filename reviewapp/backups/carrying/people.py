"""Accounts keep today's passwords and second factors, and whoever was removed stays removed."""

from collections.abc import Callable, Iterator
from datetime import datetime

from django.contrib.auth.models import User

from findings.projects.actions.remove_person import remove_person
from reviewapp.backups.carrying.rows import copy_row
from reviewapp.backups.carrying.snapshot import Snapshot, account_key, account_rows, values_of


class People:
    """Finds the restored account of each person in a snapshot."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._users = snapshot.users
        restored = {_identity(user): user for user in User.objects.all()}
        self.known = {pk: restored[key] for pk, user in self._users.items() if (key := _identity(user)) in restored}
        self.same_installation = bool(self.known)

    def account(self, old_id: int) -> User:
        """One that the backup lacks is added, with no role. Of another installation only its name is kept."""
        if old_id not in self.known:
            old = self._users[old_id]
            name = old.username
            while User.objects.filter(username__iexact=name).exists():
                name += "_"
            self.known[old_id] = (
                copy_row(old, username=name, is_superuser=False)
                if self.same_installation
                else User.objects.create_user(name, is_active=False)
            )
        return self.known[old_id]

    def author(self, old_id: int | None) -> int | None:
        return self.account(old_id).pk if old_id else None


def carry_accounts(snapshot: Snapshot, people: People, counts: Callable[[str], bool]) -> Iterator[str]:
    """`counts` says whether the snapshot's word on a key of `access_digests` counts."""
    pairs = [(old, people.account(pk)) for pk, old in snapshot.users.items() if counts(account_key(old))]
    stored = account_rows()
    differing = [
        (old, user)
        for old, user in pairs
        if [*map(values_of, snapshot.account_rows[old.pk])] != [*map(values_of, stored[user.pk])]
    ]
    for _, user in differing:  # All go first, as a sign-on connection can have moved to another account.
        for row in stored[user.pk]:
            row.delete()
    for old, user in differing:
        for row in snapshot.account_rows[old.pk]:
            copy_row(row, user_id=user.pk)
    for old, user in pairs:
        if user.password != old.password and old.is_active:
            yield f"{user.username} keeps the newer password."
        user.password, user.email, user.last_login = old.password, old.email, old.last_login
        user.is_superuser &= old.is_superuser
        user.save()
    for old, user in pairs:
        if user.is_active and not old.is_active:
            remove_person(user)
            yield f"{user.username} stays removed."


def _identity(user: User) -> tuple[str, datetime]:
    return user.username.rstrip("_"), user.date_joined
