"""Source that is read from one commit of a git repository."""

import subprocess
import threading
from collections.abc import Iterator
from pathlib import Path

from verifier.errors import BadInput
from verifier.sources.base import Source, SourceKind, UnreadableFile

_REGULAR_FILE_MODES = (b"100644", b"100755")


class GitRevision(Source):
    """A commit's files, read from the repository's objects. Links and submodules are left out."""

    kind = SourceKind.GIT

    def __init__(self, repository: Path, revision: str) -> None:
        root = repository.resolve()
        super().__init__(str(root), root.name)
        self._objects: dict[str, bytes] = {}
        self._reader: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._git("rev-parse", "--git-dir", failure="is not a git repository that can be read, so --rev cannot be used")
        commit = self._git(
            "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}", failure=f"has no revision {revision}"
        )
        self.revision = commit.decode().strip()

    def _git(self, *arguments: str, failure: str) -> bytes:
        try:
            done = subprocess.run(["git", "-C", self.location, *arguments], capture_output=True, check=False)
        except FileNotFoundError as error:
            raise BadInput("Reading a revision needs git, which is not on PATH.") from error
        except ValueError as error:  # A NUL in the revision.
            raise BadInput(f"{self.location} {failure}.") from error
        if done.returncode:
            raise BadInput(f"{self.location} {failure}.")
        return done.stdout

    def _list(self) -> dict[str, int]:
        sizes = {}
        listing = self._git("ls-tree", "-r", "-l", "-z", self.revision, failure=f"cannot list {self.revision}")
        for row in filter(None, listing.split(b"\0")):
            facts, _, name = row.partition(b"\t")
            mode, _, object_id, size = facts.split()
            path = name.decode("utf-8", "replace")
            if mode in _REGULAR_FILE_MODES:
                if not size.isdigit():
                    raise UnreadableFile(f"{path} is missing from the repository's objects.")
                self._objects[path], sizes[path] = object_id, int(size)
            else:
                self._unread.add(path)
        return sizes

    def _chunks(self, path: str) -> Iterator[bytes]:
        with self._lock:
            if self._reader is None:
                command = ["git", "-C", self.location, "cat-file", "--batch"]
                self._reader = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            assert self._reader.stdin and self._reader.stdout
            self._reader.stdin.write(self._objects[path] + b"\n")
            self._reader.stdin.flush()
            header = self._reader.stdout.readline().split()
            if len(header) != 3:
                raise UnreadableFile(f"{path} is missing from the repository's objects.")
            data = self._reader.stdout.read(int(header[2]))
            self._reader.stdout.read(1)
        yield data

    def close(self) -> None:
        if self._reader:
            self._reader.communicate()
            self._reader = None
