"""The disk that many rescans of the same findings take. Before each, a commit changes one file in a hundred."""

import argparse
import random

from bench.importing import ledger_tables
from bench.ledger import scratch_ledger, write_workload
from verifier.readers import read_report
from verifier.sources import open_source


def ledger_bytes() -> int:
    """Tables, indexes and dead rows, with no vacuum but PostgreSQL's own."""
    from findings.db.bulk import run_sql

    return int(
        run_sql("SELECT sum(pg_total_relation_size(name)) FROM unnest(%s::regclass[]) name", ledger_tables())[0][0]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=int, default=10_000)
    parser.add_argument("--rescans", type=int, default=200)
    given = parser.parse_args()
    with scratch_ledger() as folder:
        from findings.importing.import_report import import_report
        from findings.projects.actions.accounts import project_for_operator

        path, source = write_workload(folder, given.results)
        project, report, files = project_for_operator("bench"), read_report(path), sorted(source.rglob("*.py"))
        chance, empty = random.Random(1), ledger_bytes()
        import_report(project, report, open_source(source))
        first = ledger_bytes() - empty
        for commit in range(given.rescans):
            for file in chance.sample(files, max(len(files) // 100, 1)):
                file.write_text(f"{file.read_text()}COMMIT = {commit}\n")
            assert import_report(project, report, open_source(source)).summary().known == given.results
        total = ledger_bytes() - empty
    print(
        f"the first import: {first / 1e6:.0f} MB; with {given.rescans} rescans: {total / first:.2f} times (target: 5)"
    )


if __name__ == "__main__":
    main()
