"""Who runs PostgreSQL, which refuses to run as root."""

import os
import pwd
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from reviewapp.data_folder import DataFolder, is_root
from verifier.errors import BadInput

_IN_USER_NAMESPACE = ("unshare", "--user", "--map-user=1000", "--map-group=1000")


@dataclass(frozen=True)
class PostgresUser:
    uid: int
    gid: int

    @classmethod
    def for_cluster(cls, home: DataFolder) -> "PostgresUser":
        if not is_root():
            return cls(os.geteuid(), os.getegid())
        if (home.cluster / "PG_VERSION").exists():
            return cls(home.cluster.stat().st_uid, home.cluster.stat().st_gid)
        for user in (user for name in ("postgres", "nobody") for user in pwd.getpwall() if user.pw_name == name):
            if (account := cls(user.pw_uid, user.pw_gid)).run("test", "-x", home.path).returncode == 0:
                return account
        # Only root can enter a parent of the data folder, and Proofdesk must not change its permissions.
        if shutil.which("unshare") and cls(0, 0).run("true").returncode == 0:
            return cls(0, 0)
        raise BadInput(
            f"PostgreSQL does not run as root, and no other user can enter {home.path}. "
            "Set PROOFDESK_HOME to a folder that others may pass through, such as /var/lib/proofdesk."
        )

    def run(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        """Root's own account runs in a user namespace, where it is not root."""
        drop = is_root() and self.uid != 0
        return subprocess.run(
            [*(_IN_USER_NAMESPACE if self.uid == 0 else ()), *command],
            user=self.uid if drop else None,
            group=self.gid if drop else None,
            extra_groups=[] if drop else None,
            cwd="/",
            env={"PATH": os.environ.get("PATH", os.defpath), "LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            start_new_session=True,
            check=False,
        )

    def private_folder(self, path: Path) -> None:
        if not path.exists():
            path.mkdir(mode=0o700)
            os.chown(path, self.uid, -1)
        facts = path.lstat()
        if path.is_symlink() or facts.st_uid != self.uid or facts.st_mode & 0o077:
            raise BadInput(f"{path} must be a folder of user {self.uid} that is closed to others.")
