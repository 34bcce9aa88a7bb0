"""The data folder: the embedded database, the broker's messages, uploads and the secret key."""

import fcntl
import hashlib
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from verifier.errors import BadInput

DEFAULT_ADDRESS = "http://127.0.0.1:8000"
_LONGEST_SOCKET_FOLDER = 80  # A socket's whole path may have about 100 bytes.


def is_root() -> bool:
    return os.geteuid() == 0


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def find(cls) -> "Home":
        # PostgreSQL does not run as root, and its user could not enter /root.
        default = "/var/lib/proofdesk" if is_root() else platformdirs.user_data_dir("proofdesk")
        return cls(Path(os.environ.get("PROOFDESK_HOME") or default).expanduser().resolve())

    @property
    def cluster(self) -> Path:
        return self.path / "postgres"

    @property
    def socket_folder(self) -> Path:
        inside = self.path / "socket"
        if len(os.fsencode(inside)) <= _LONGEST_SOCKET_FOLDER and set(str(inside)).isdisjoint(",'\"\\\n"):
            return inside
        return Path("/tmp") / f"proofdesk-{hashlib.sha256(os.fsencode(self.path)).hexdigest()[:16]}"

    def make(self) -> None:
        """Under root others may pass through, as PostgreSQL's user must; all that is inside is closed to them."""
        try:
            if not self.path.is_dir():
                self.path.mkdir(parents=True, exist_ok=True)
                self.path.chmod(0o711 if is_root() else 0o700)
            if not os.access(self.path, os.W_OK | os.X_OK):
                raise PermissionError(0, "Permission denied")
        except OSError as error:
            raise BadInput(
                f"The data folder {self.path} cannot be used: {error.strerror}. Set PROOFDESK_HOME to another."
            ) from error

    def folder(self, name: str) -> Path:
        self.make()
        (self.path / name).mkdir(mode=0o700, exist_ok=True)
        return self.path / name

    @contextmanager
    def lock(self, name: str, *, wait: bool = True) -> Iterator[None]:
        """Raises BlockingIOError if another process holds it and `wait` is false."""
        with (self.folder("locks") / name).open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            yield

    def secret_key(self) -> str:
        file = self.folder("keys") / "secret-key"
        with self.lock("secret-key"):
            if not file.exists() or not file.stat().st_size:
                file.touch(mode=0o600)
                file.write_text(secrets.token_urlsafe(50))
            return file.read_text().strip()

    def address(self) -> str:
        """Where `proofdesk up` last served, for the links that other commands print."""
        file = self.path / "address"
        return file.read_text().strip() if file.exists() else DEFAULT_ADDRESS

    def remember_address(self, address: str) -> None:
        (self.path / "address").write_text(address)
