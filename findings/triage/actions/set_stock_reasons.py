from collections.abc import Sequence

from django.db import transaction
from msgspec import to_builtins

from findings.access import ProjectAccess
from findings.errors import ChangedMeanwhile, Refused
from findings.models import Project
from findings.projects.actions.projects import log_project_event
from findings.triage.stock_reasons import MAX_CHARACTERS, MAX_STOCK_REASONS, StockReason, stock_reasons
from findings.user_text import clean_user_text
from findings.vocabulary import MemberRole


@transaction.atomic
def set_stock_reasons(access: ProjectAccess, *, seen: Sequence[StockReason], reasons: Sequence[StockReason]) -> None:
    """`seen` are those that the owner saw. Earlier rejections keep the words that they were made with."""
    project = Project.objects.select_for_update(no_key=True).get(pk=access.require(MemberRole.OWNER).project.pk)
    if list(seen) != stock_reasons(project):
        raise ChangedMeanwhile
    if len(reasons) > MAX_STOCK_REASONS or any(len(each.reason) > MAX_CHARACTERS for each in reasons):
        raise Refused(f"A project can have {MAX_STOCK_REASONS} stock reasons of up to {MAX_CHARACTERS} characters.")
    cleaned = [StockReason(each.gate, clean_user_text(each.reason, project.pk)) for each in reasons]
    if cleaned != stock_reasons(project):
        Project.objects.filter(pk=project.pk).update(stock_reasons=to_builtins(cleaned))
        log_project_event(project, access.user, "changed the stock reasons", "\n".join(e.reason for e in cleaned))
