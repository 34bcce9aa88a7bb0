"""The long-running processes: the command lines that `proofdesk web`, `worker`, `scheduler` and `up` run."""

import os
import sys
from collections.abc import Iterable
from typing import NoReturn

_PYTHON = (sys.executable, "-P", "-m")
_CELERY = (*_PYTHON, "celery", "--quiet", "--app=reviewapp.celery")


def web(bind: str, processes: int = 2, threads: int = 8) -> list[str]:
    options = (f"--bind={bind}", f"--workers={processes}", f"--threads={threads}")
    return [*_PYTHON, "gunicorn", "reviewapp.wsgi", "--config=python:reviewapp.settings.gunicorn", *options]


def worker(queues: Iterable[str], processes: int) -> list[str]:
    alone = ("--without-gossip", "--without-mingle", "--without-heartbeat")
    return [*_CELERY, "worker", f"--queues={','.join(queues)}", f"--concurrency={processes}", *alone]


def scheduler() -> list[str]:
    return [*_CELERY, "beat"]


def exec_process(command: list[str]) -> NoReturn:
    """Replaces this process, so that a supervisor's signals reach the server itself."""
    from django.db import connection

    from findings.masking.identity_key import check_file_storage

    check_file_storage()
    connection.close()
    os.execve(command[0], command, {"PROOFDESK_LOG": "info"} | os.environ)
