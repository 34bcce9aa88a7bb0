"""What git knows of a source: its commit, its repository, and whether another commit has the same file."""

import hashlib
import re
from functools import cached_property
from pathlib import Path

from verifier.sources.base import Source, SourceKind
from verifier.sources.git import ask_git

_OFFLINE = ("-c", "protocol.allow=never")  # A partial clone would fetch a commit that it lacks.
_ASKED_COMMITS = 50
_REMOTE = re.compile(r"(?:\w+://[^/]+/|[^/:]+:)(.+?)(?:\.git)?/?")


class History:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._trees: dict[str, dict[str, str]] = {}

    def _ask(self, *arguments: str) -> str:
        archive = self._source.kind is SourceKind.ARCHIVE
        return "" if archive else ask_git(Path(self._source.location), *_OFFLINE, *arguments)

    @cached_property
    def commit(self) -> str:
        """Empty if it is not known."""
        if self._source.revision or not self._ask("ls-tree", "--name-only", "HEAD"):
            return self._source.revision
        return self._ask("rev-parse", "HEAD")

    @cached_property
    def repositories(self) -> set[str]:
        """Its remotes, each as `owner/name` in lower case."""
        rows = self._ask("config", "--get-regexp", r"^remote\..*\.url$").split("\n") if self.commit else []
        return {found[1].lower() for row in rows if (found := _REMOTE.fullmatch(row.partition(" ")[2]))}

    def has_same_file(self, commit: str, path: str) -> bool | None:
        """None if git does not have that commit. `commit` is hexadecimal."""
        if commit not in self._trees and len(self._trees) < _ASKED_COMMITS:
            rows = self._ask("ls-tree", "-r", "-z", commit).split("\0")
            self._trees[commit] = {row.partition("\t")[2]: row.split()[2] for row in rows if row}
        if not (tree := self._trees.get(commit)) or not self._source.searchable(path):
            return None
        data = self._source.read(path)
        return tree.get(path) == hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()
