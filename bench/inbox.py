"""The inbox and the list of unknowns with 100,000 items, against 1,000."""

import argparse
import json
from functools import partial
from typing import TYPE_CHECKING

from bench.ledger import scratch_ledger, seconds
from verifier.readers import read_report

if TYPE_CHECKING:
    from django.test import Client

_SMALL = 1000


def _report(items: int) -> bytes:
    """Every item is a test that a run asks for, so each is a turn."""
    unknowns = [
        {"type": "needs_runtime_test", "assertion": f"A guest can call handler {n}.", "path": f"part{n // 50}/h{n}.py"}
        for n in range(items)
    ]
    run = {"format": "proofdesk-run/1", "tool": {"name": "bench"}, "discoveries": [], "unknowns": unknowns}
    return json.dumps(run).encode()


def _view(client: "Client", address: str) -> None:
    if (status := client.get(address).status_code) != 200:
        raise SystemExit(f"{address} answered {status}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=100_000)
    sizes = (_SMALL, parser.parse_args().items)
    with scratch_ledger() as folder:
        from django.db import connection
        from django.test import Client
        from django.test.utils import CaptureQueriesContext

        from findings.importing.import_report import import_report
        from findings.projects.actions.accounts import add_user, project_for_operator
        from findings.vocabulary import MemberRole

        clients = {size: Client(headers={"host": "localhost"}) for size in sizes}
        for size, client in clients.items():
            (folder / "run.json").write_bytes(_report(size))
            project = project_for_operator(f"p{size}")
            import_report(project, read_report(folder / "run.json"), None)
            if (turns := project.turns.count()) != size:
                raise SystemExit(f"{size:,} tests made {turns:,} turns.")
            reviewer = add_user(f"reviewer{size}", project.slug, MemberRole.REVIEWER)
            client.force_login(reviewer, "django.contrib.auth.backends.ModelBackend")
        connection.cursor().execute("VACUUM ANALYZE")
        for name, address in (("The inbox", "/inbox/"), ("The list of unknowns", "/p/p{}/unknowns/")):
            views = [partial(_view, client, address.format(size)) for size, client in clients.items()]
            small, large = map(min, zip(*([seconds(view, 3) for view in views] for _ in range(7)), strict=True))
            with CaptureQueriesContext(connection) as queries:
                views[-1]()
            print(f"{name}: {large * 1000:.0f} ms with {sizes[1]:,} items, {small * 1000:.0f} ms with {_SMALL:,}")
            print(f"  {large / small:.2f} times (target: 1.5), and {len(queries)} queries (target: 12)")


if __name__ == "__main__":
    main()
