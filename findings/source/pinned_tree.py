"""A run's source as the ledger has it: the path, size and hash of each file."""

from django.utils.functional import cached_property

from findings.models import Run
from findings.source.file_lists import files_of
from findings.source.pinning import SourceUnavailable
from findings.source.read_files import open_pinned
from verifier import limits
from verifier.paths import normalise_path
from verifier.source_text import SourceText
from verifier.sources import PinnedFile


class PinnedTree:
    def __init__(self, run: Run) -> None:
        assert run.source
        self.run, self.source, self.name = run, run.source, run.source.name

    @cached_property
    def manifest(self) -> list[PinnedFile]:
        return files_of(self.source)

    @cached_property
    def hashes(self) -> dict[str, str]:
        return {file.path: file.sha256 for file in self.manifest}

    @cached_property
    def sizes(self) -> dict[str, int]:
        return {file.path: file.size for file in self.manifest}

    def find(self, given: str) -> str:
        """The file with this path, or the only one whose path ends so. Empty if there is none."""
        for path in (given, normal := normalise_path(given)):
            if path in self.hashes:
                return path
        ending = "/" + normal.lstrip("/")
        found = [path for path in self.hashes if path.endswith(ending)] if normal else []
        return found[0] if len(found) == 1 else ""

    def open(self, path: str) -> SourceText:
        """For showing a file. Only its `redacted_lines` may leave this process."""
        if self.sizes[path] > limits.SEARCHED_FILE_BYTES:
            raise SourceUnavailable(f"{path} is over {limits.SEARCHED_FILE_BYTES // limits.MB} MB, and is only hashed.")
        return open_pinned(self.run.project, path, self.hashes[path], self.source)
