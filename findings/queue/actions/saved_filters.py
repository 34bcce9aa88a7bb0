"""A person's saved filters, for one project's queue or for the queue of all their projects."""

from django.contrib.auth.models import User

from findings.errors import ChangedMeanwhile, NotFound, Refused
from findings.models import Project
from findings.models.mutes import SavedFilter
from verifier.text import one_line, storable

MAX_SAVED_FILTERS = 30  # For one queue.
NAME_CHARACTERS = 60


def save_filter(user: User, project: Project | None, name: str, query: str, *, replace: bool = False) -> SavedFilter:
    """Another filter of that name is replaced only on request."""
    name = one_line(storable(name)).strip()
    if not 0 < len(name) <= NAME_CHARACTERS:
        raise Refused(f"A saved filter needs a name of up to {NAME_CHARACTERS} characters.")
    if user.saved_filters.filter(project=project).exclude(name=name).count() >= MAX_SAVED_FILTERS:
        raise Refused(f"You can save {MAX_SAVED_FILTERS} filters for one queue. Remove one first.")
    saved, _ = user.saved_filters.get_or_create(project=project, name=name, defaults={"query": query})
    if saved.query != query:
        if not replace:
            raise ChangedMeanwhile(
                f"You have another filter named “{name}”. Go back. Choose another name, or press Replace beside it."
            )
        saved.query = query
        saved.save(update_fields=["query"])
    return saved


def delete_filter(user: User, filter_id: int) -> None:
    if not user.saved_filters.filter(pk=filter_id).delete()[0]:
        raise NotFound
