from collections.abc import Iterator
from functools import cached_property

from findings.concealing import claimed_secrets
from findings.models import Project
from verifier.report import Lines
from verifier.sources import Source
from verifier.sourcetext import SourceText


class Guarded(Source):
    """A source whose text also masks the secrets that the project's findings have pointed out, and no pattern finds."""

    def __init__(self, project: Project, source: Source) -> None:
        super().__init__(source.location, source.name)
        self.kind, self.revision, self.inside = source.kind, source.revision, source.inside
        self._project, self._source = project, source
        self._secrets: dict[str, set[str]] = {}

    def text(self, path: str) -> SourceText:
        text = self._source.text(path)
        if path in self._cited and path not in self._secrets:
            claimed = claimed_secrets(self._project.pk, path, self.sha256(path), text)
            # Masking a known one again could change a question, and its answer would be paid for twice.
            self._secrets[path] = claimed - set(text.secrets_on(Lines(1, len(text.lines))))
        if secrets := self._secrets.get(path):
            text.conceal(secrets)
        return text

    @cached_property
    def _cited(self) -> set[str]:
        return set(self._project.findings.values_list("path", flat=True).distinct())

    def _list(self) -> dict[str, int]:
        return self._source.sizes

    def _chunks(self, path: str) -> Iterator[bytes]:
        yield self._source.read(path)

    def read(self, path: str) -> bytes:
        return self._source.read(path)

    def sha256(self, path: str) -> str:
        return self._source.sha256(path)

    def withheld(self, path: str) -> bool:
        return self._source.withheld(path)
