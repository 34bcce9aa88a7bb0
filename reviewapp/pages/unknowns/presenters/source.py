"""The code that an unknown is about: its own file, those that it asks for, and those that its answer rests on."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from django.utils.functional import cached_property
from django.utils.http import urlencode

from findings.source.pinned_tree import PinnedTree
from findings.source.pinning import PrivateFile, SourceUnavailable
from findings.unknowns.detail import UnknownDetail
from findings.unknowns.source_trees import SourceTrees, own_file
from reviewapp.pages.components.highlight import CodeLine, highlight
from reviewapp.pages.source.presenters.file_window import MAX_LINE_CHARACTERS
from verifier.report import Lines
from verifier.text import shorten

LINES_SHOWN = 200
_LINES_BEFORE = 6  # Of the place where the function is named.


class SourceTab(NamedTuple):
    path: str  # Empty for the finding's exhibits.
    role: str
    link: str  # Empty if the source lacks the file.
    is_shown: bool
    is_next: bool  # One key goes through them in turn.


class SourceWindow(NamedTuple):
    code: list[CodeLine]
    length: int = 0
    earlier: str = ""  # Links.
    later: str = ""
    fault: str = ""


@dataclass
class UnknownSource:
    detail: UnknownDetail
    query: str = ""  # The list's filter, which links carry along.
    wanted: str = ""  # A path. With none, or one that has no tab, the first tab is shown.
    line: int = 0

    @cached_property
    def tree(self) -> PinnedTree | None:
        return SourceTrees(self.detail.access.project).of(self.detail.unknown)

    @cached_property
    def _files(self) -> dict[str, tuple[str, bool]]:
        """By path: why it is offered, and whether the source has it."""
        detail, unknown = self.detail, self.detail.unknown
        named = [
            *([] if detail.case else [(own_file(unknown), "about")]),
            *((hint, "asks for") for hint in unknown.hints),
            *((file.path, "answer rests on") for file in detail.rests_on.files),
        ]
        files = {"": ("exhibits", True)} if detail.case else {}
        for given, role in (each for each in named if each[0]):
            found = self.tree.find(given) if self.tree else ""
            files.setdefault(found or given, (role, bool(found)))
        return files

    @property
    def _present(self) -> list[str]:
        return [path for path, (_, is_present) in self._files.items() if is_present]

    @cached_property
    def path(self) -> str:
        """Of the file that is shown; empty for none."""
        return self.wanted if self.wanted in self._present else next(iter(self._present), "")

    @cached_property
    def tabs(self) -> list[SourceTab]:
        present = self._present
        following = present[(present.index(self.path) + 1) % len(present)] if len(present) > 1 else None
        return [
            SourceTab(path, role, self._link(path) if has else "", has and path == self.path, path == following)
            for path, (role, has) in self._files.items()
        ]

    @cached_property
    def window(self) -> SourceWindow | None:
        if not (self.path and self.tree):
            return None
        if not self.detail.access.can_test:
            return SourceWindow([], fault="Reading the source takes the tester's role.")
        try:
            text = self.tree.open(self.path)
        except SourceUnavailable as cause:
            return SourceWindow([], fault=str(cause) if isinstance(cause, PrivateFile) else self._not_at_hand)
        lines = [] if text.binary else [shorten(each, MAX_LINE_CHARACTERS) for each in text.redacted_lines]
        mentions = _mentions(lines, self.detail.unknown.function)
        first = max(min(self.line or (mentions[0] - _LINES_BEFORE if mentions else 1), len(lines)), 1)
        end = first + LINES_SHOWN
        cited = [Lines(number, number) for number in mentions if first <= number < end]
        return SourceWindow(
            highlight(self.path, lines[first - 1 : end - 1], first, cited),
            len(lines),
            self._link(self.path, max(first - LINES_SHOWN, 1)) if first > 1 else "",
            self._link(self.path, end) if end <= len(lines) else "",
        )

    @property
    def _not_at_hand(self) -> str:
        return f"{self.path} cannot be shown: it is too large, was not uploaded, or has changed since it was pinned."

    def _link(self, path: str, line: int = 0) -> str:
        own = urlencode({name: str(value) for name, value in (("show", path), ("line", line)) if value})
        query = "&".join(filter(None, (self.query, own)))
        return f"/p/{self.detail.access.project.slug}/{self.detail.unknown.route}?{query}"


def _mentions(lines: list[str], function: str) -> list[int]:
    """The numbers of the lines that name it. One that looks like its definition comes first."""
    named, defined = (re.compile(rf"\b{start}{function}\b") for start in ("", r"(?:def|function|func|fn|sub)\s+"))
    numbers = [number for number, line in enumerate(lines, 1) if named.search(line)] if function else []
    return sorted(numbers, key=lambda number: not defined.search(lines[number - 1]))
