from django.contrib.auth.models import User
from django.db import transaction

from findings.access import access_project
from findings.errors import NotFound, Refused
from findings.inbox.listing import is_in_inbox
from findings.models.turns import Dismissal, Turn


@transaction.atomic
def dismiss(key: str, *, by: User) -> None:
    """For news. A turn that has ended meanwhile needs nothing more."""
    if not (turn := Turn.objects.filter(key=key).select_related("project").first()):
        return
    if not is_in_inbox(turn, by, access_project(by, turn.project.slug).role):
        raise NotFound
    if not turn.dismissible:
        raise Refused("This is open work, so it cannot be dismissed. Do it, or hand it on.")
    Dismissal.objects.bulk_create([Dismissal(project=turn.project, key=key, by=by)], ignore_conflicts=True)
    turn.delete()
