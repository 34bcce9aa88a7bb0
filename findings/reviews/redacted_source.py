from collections.abc import Iterable, Iterator

from django.utils.functional import cached_property

from findings.masking.purged_text import PurgedText
from findings.models import Project
from findings.source.answer_key_files import AnswerKeyFiles
from findings.source.known_secrets import claimed_secrets
from findings.source.pinning import scanned_paths
from verifier.report import Lines
from verifier.scoring.keys import KEY_BYTES
from verifier.source_text import SourceText
from verifier.sources import Source
from verifier.sources.left_out import LeftOut


class RedactedSource(Source):
    """A source as a project's models get it.

    It knows the project's answer keys. Its text also masks the secrets that no pattern finds: those that findings
    point out, or that were purged.
    """

    def __init__(self, project: Project, source: Source) -> None:
        super().__init__(source.location, source.name)
        self.kind, self.revision, self.inside = source.kind, source.revision, source.inside
        self._project, self._source = project, source
        self._secrets: dict[str, set[str]] = {}
        source.cover(scanned_paths(project))

    def text(self, path: str) -> SourceText:
        text = self._source.text(path)
        if path not in self._secrets:
            self._secrets[path] = self._purged.secrets_in(text) | self._claimed(path, text)
        if secrets := self._secrets[path]:
            text.conceal(secrets)
        return text

    def why_private(self, path: str) -> str:
        return self._source.why_private(path)

    def cover(self, scanned: Iterable[str]) -> None:
        self._source.cover(scanned)

    def is_answer_key(self, path: str) -> bool:
        if not self._keys or self._source.sizes[path] > KEY_BYTES:
            return False
        return self._keys.is_key(self.sha256(path), lambda: self._source.text(path))

    def _claimed(self, path: str, text: SourceText) -> set[str]:
        """Without those that a pattern finds: masking one again could change a question, which is then paid twice."""
        if path not in self._cited:
            return set()
        claimed = claimed_secrets(self._project.pk, path, self.sha256(path), text)
        return claimed - set(text.secrets_on(Lines(1, len(text.lines))))

    @cached_property
    def _keys(self) -> AnswerKeyFiles:
        return AnswerKeyFiles(self._project)

    @cached_property
    def _purged(self) -> PurgedText:
        return PurgedText(self._project.pk)

    @cached_property
    def _cited(self) -> set[str]:
        return set(self._project.findings.values_list("path", flat=True).distinct())

    def _list(self) -> dict[str, int]:
        return self._source.sizes

    @property
    def left_out(self) -> dict[str, LeftOut]:
        return self._source.left_out

    @property
    def root(self) -> tuple[str, str]:
        return self._source.root

    def _chunks(self, path: str) -> Iterator[bytes]:
        yield self._source.read(path)

    def read(self, path: str) -> bytes:
        return self._source.read(path)

    def sha256(self, path: str) -> str:
        return self._source.sha256(path)

    def withheld(self, path: str) -> bool:
        return self._source.withheld(path)
