"""An import beside a bare COPY of the same rows, a larger import, and a rescan in which every finding has moved."""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import NamedTuple

from bench.ledger import scratch_ledger, write_workload
from reviewapp import boot


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def in_new_process(slug: str, report: Path, source: Path) -> Cost:
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(timed_import, slug, report, source).result()


def timed_import(slug: str, report: Path, source: Path) -> Cost:
    """From reading the report to the last facet. Start-up is left out of the time, and not out of the memory."""
    boot.ready()
    from findings.importing.import_report import import_report
    from findings.projects.actions.accounts import project_for_operator
    from verifier.readers import read_report
    from verifier.sources import open_source

    project, start = project_for_operator(slug), time.perf_counter()
    with open_source(source) as opened:
        imported = import_report(project, read_report(report), opened)
    seconds = time.perf_counter() - start
    assert set(imported.summary().exhibits) == {"anchored"}
    return Cost(seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)


def bare_copy() -> float:
    """Takes out all that the ledger holds, ready encoded, and times copying it back in, in one transaction."""
    from django.db import connection, transaction

    rows = {}
    with connection.cursor() as cursor:
        for table in ledger_tables():
            with cursor.copy(f"COPY {table} TO STDOUT") as copy:
                rows[table] = b"".join(copy)
        empty_ledger()
        start = time.perf_counter()
        with transaction.atomic():
            for table, data in rows.items():
                with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                    copy.write(data)
        return time.perf_counter() - start


def ledger_tables() -> list[str]:
    from django.apps import apps

    return [model._meta.db_table for model in apps.get_app_config("findings").get_models()]


def empty_ledger() -> None:
    from django.db import connection

    with connection.cursor() as cursor:
        cursor.execute("SET session_replication_role = replica")
        cursor.execute(f"TRUNCATE {', '.join(ledger_tables())} CASCADE; RESET session_replication_role; CHECKPOINT")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    with scratch_ledger() as folder:
        first, moved = (write_workload(folder / str(shift), given.results, shift=shift) for shift in (0, 40))
        imports, copies, rescans = [], [], []
        for _ in range(given.rounds):
            imports.append(in_new_process("bench", *first))
            copies.append(bare_copy())
            rescans.append(in_new_process("bench", *moved).seconds)
            empty_ledger()
        once, copy, rescan = median(cost.seconds for cost in imports), median(copies), median(rescans)
        print(f"import of {given.results:,}: {once:.2f} s, {once / copy:.2f} times a bare COPY (target: 3)")
        print(f"its memory: {max(cost.megabytes for cost in imports):.0f} MB (target: 300)")
        print(f"rescan, all moved: {rescan:.2f} s, {rescan / once:.2f} times the import (target: 1)")
        large = in_new_process("large", *write_workload(folder / "large", given.results * 10))
        print(f"import of {given.results * 10:,}: {large.seconds / once:.1f} times as long (target: 11)")
        print(f"its memory: {large.megabytes:.0f} MB (target: 500)")


if __name__ == "__main__":
    main()
