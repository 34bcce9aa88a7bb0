"""Mails each person whose turn has begun, unless they began it themselves."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from findings.access import project_members
from findings.inbox.wording import path_of, reason_of
from findings.models.turns import Turn
from findings.outbox.enqueue import has_mail, mail
from findings.vocabulary import MemberRole, TurnKind

_MOST_LINES = 5  # Of one kind, from one action or run. More become one line.


def mail_new_turns(begun: Sequence[Turn]) -> None:
    if not has_mail():
        return
    turns = Turn.objects.filter(key__in=[each.key for each in begun]).select_related("project", "unknown", "user", "by")
    alike, members = defaultdict(list), cache(lambda project, role: list(project_members(project, MemberRole(role))))
    for turn in turns.order_by("id"):
        named = [each for each in members(turn.project, MemberRole.VIEWER) if each == turn.user]
        for person in members(turn.project, turn.role) if turn.pooled else named:
            if person.pk not in turn.excluded and person != turn.by:
                alike[person, turn.project, turn.kind].append(turn)
    for (person, project, kind), listed in alike.items():
        if len(listed) > _MOST_LINES:
            text = f"{reason_of(listed[0])}, and {len(listed) - 1:,} more like it wait for you"
            mail(listed[0].key, project, [person], text, "/inbox/")
        elif kind != TurnKind.APPROVE or not project.works_alone:
            for turn in listed:
                mail(turn.key, project, [person], reason_of(turn), path_of(turn))
