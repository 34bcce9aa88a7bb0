"""Reads a project's answer keys. Only pages for people, and the scoring, may see their answers."""

import msgspec

from findings.errors import NotFound
from findings.models import Project
from findings.models.scorecard import AnswerKey
from verifier.scoring.answers import KeyAnswer


def latest_key(project_id: int) -> AnswerKey | None:
    return AnswerKey.objects.filter(project=project_id).order_by("-id").first()


def key_of(project: Project, key_id: int) -> AnswerKey:
    if (key := project.answer_keys.select_related("by").filter(pk=key_id).first()) is None:
        raise NotFound
    return key


def answers_of(key: AnswerKey) -> list[KeyAnswer]:
    return msgspec.convert(key.answers, list[KeyAnswer])
