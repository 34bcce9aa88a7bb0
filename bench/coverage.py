"""The coverage page of a 100,000-file tree, against that of a 1,000-file one."""

import argparse
import hashlib
import json
from collections.abc import Iterator
from functools import partial

from bench.ledger import scratch_ledger, seconds
from verifier.readers import read_report
from verifier.sources import Source, SourceKind

_SMALL = 1000


class _Generated(Source):
    """Both trees have 20 folders at the top, so that their first pages have as many rows."""

    kind = SourceKind.FOLDER

    def __init__(self, files: int) -> None:
        super().__init__("generated", "generated")
        self._files = files

    def _list(self) -> dict[str, int]:
        return {f"package{n % 20}/part{n // 1000}/module_{n}.py": 8 for n in range(self._files)}

    def _chunks(self, path: str) -> Iterator[bytes]:
        yield path.encode()


def _report(source: Source) -> bytes:
    """Of every seven files, three are examined, one has changed, two are gaps and one goes unmentioned."""
    paths = list(source.sizes)
    files = [
        {"path": path, "sha256": source.sha256(path) if n % 7 else hashlib.sha256(b"before").hexdigest()}
        for n, path in enumerate(paths)
        if n % 7 < 4
    ]
    gaps = [{"path": path, "kind": kind} for kind, at in (("excluded", 4), ("over_budget", 5)) for path in paths[at::7]]
    return json.dumps({"format": "proofdesk-run/1", "tool": {"name": "bench"}, "files": files, "gaps": gaps}).encode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=100_000)
    large = parser.parse_args().files
    with scratch_ledger() as folder:
        from django.db import connection
        from django.test import Client
        from django.test.utils import CaptureQueriesContext

        from findings.importing.import_report import import_report
        from findings.projects.actions.accounts import operator, project_for_operator

        client = Client(headers={"host": "localhost"})
        client.force_login(operator(), "django.contrib.auth.backends.ModelBackend")

        def view(files: int) -> None:
            if (status := client.get(f"/p/tree{files}/coverage/").status_code) != 200:
                raise SystemExit(f"The coverage page answered {status}.")

        for files in (_SMALL, large):
            source = _Generated(files)
            (folder / "run.json").write_bytes(_report(source))
            report = read_report(folder / "run.json")
            importing = seconds(partial(import_report, project_for_operator(f"tree{files}"), report, source))
            with CaptureQueriesContext(connection) as queries:
                rebuilding = seconds(partial(view, files))
        print(f"A view that first rebuilds the summary of {large:,} files: {len(queries)} queries (target: 12)")
        print(f"  and {rebuilding:.2f} s, {rebuilding / importing:.2f} times the import, which does none of that work")
        with CaptureQueriesContext(connection) as queries:
            view(large)
        print(f"Any later view: {len(queries)} queries (target: 12)")
        rounds = [[seconds(partial(view, files), 5) for files in (_SMALL, large)] for _ in range(7)]
        small_time, large_time = map(min, zip(*rounds, strict=True))
        print(
            f"  and {large_time * 1000:.0f} ms, against {small_time * 1000:.0f} ms for {_SMALL:,} files: "
            f"{large_time / small_time:.2f} times (target: 2)"
        )


if __name__ == "__main__":
    main()
