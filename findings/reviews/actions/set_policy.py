from django.db import IntegrityError, transaction

from findings.access import ProjectAccess
from findings.errors import Refused
from findings.models.reviews import Policy
from findings.projects.actions.projects import log_project_event
from findings.user_text import clean_user_text
from findings.vocabulary import MemberRole

_STALE = "The policy changed while you were writing. Read the newest version below, then save yours again."


def set_policy(access: ProjectAccess, text: str, *, seen: int) -> Policy | None:
    """Appends a version after the one that the owner has `seen`. None if the text is the same."""
    project = access.require(MemberRole.OWNER).project
    text = clean_user_text(text, project.pk)
    latest = project.policies.order_by("-version").first()
    if seen != (latest.version if latest else 0):
        raise Refused(_STALE)
    if text == (latest.text if latest else ""):
        return None
    try:
        with transaction.atomic():
            log_project_event(project, access.user, f"wrote version {seen + 1} of the review policy")
            return project.policies.create(version=seen + 1, text=text, by=access.user)
    except IntegrityError as error:
        raise Refused(_STALE) from error
