"""Recognises a project's answer keys among source files, so that no model is sent one."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import msgspec
from django.utils.functional import cached_property

from findings.evidence.case import FindingCase
from findings.models import Project
from findings.source.pinning import read_pinned
from verifier.errors import BadInput
from verifier.scoring.answers import KeyAnswer
from verifier.scoring.keys import read_key
from verifier.source_text import SourceText


class AnswerKeyFiles:
    """A file is a key if it has a key's hash, or reads as a key and shares an answer's place with one."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._judged = dict.fromkeys(project.answer_keys.values_list("sha256", flat=True), True)

    def __bool__(self) -> bool:
        return bool(self._judged)

    def is_key(self, sha256: str, read: Callable[[], SourceText]) -> bool:
        if self and sha256 not in self._judged:
            answers = []
            with suppress(BadInput):  # It is no key, or only its hash is at hand.
                answers = read_key("", "\n".join(read().lines).encode())
            self._judged[sha256] = any((each.path, each.lines) in self._places for each in answers)
        return self._judged.get(sha256, False)

    def are_cited_by(self, case: FindingCase) -> bool:
        """Then its excerpts show a key, and its claim may repeat it."""
        return any(
            self.is_key(each.sha256, partial(read_pinned, self._project, each.path, each.sha256, case.run.source))
            for each in (case.active_exhibits if self else ())
            if each.sha256
        )

    @cached_property
    def _places(self) -> set[tuple[str, object]]:
        stored = self._project.answer_keys.values_list("answers", flat=True)
        return {(each.path, each.lines) for answers in stored for each in msgspec.convert(answers, list[KeyAnswer])}
