"""An export's memory: 100,000 findings against 10,000, in each format.

python -m bench.exports [--findings 100000] [FORMAT...]

Each export is the real command in a process of its own, whose peak is read from /proc, so this needs Linux.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

from bench.ledger import scratch_ledger, write_workload

TARGET = 1.5
CASES = ("json", "sarif", "csv", "osv", "cve", "markdown", "html", "json --published", "openvex --published")
# `getrusage` would report this process's peak too, as a child inherits it.
_MEASURED = """
import atexit, re, sys
from reviewapp.cli import main
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1], file=sys.stderr))
main()
"""
_PUBLISH_ALL = """
    INSERT INTO findings_publication (project_id, number, finding_id, by_id, at, content, digest)
    SELECT project_id, row_number() OVER (), id, %s, now(), %s::jsonb, '' FROM findings_finding WHERE project_id = %s
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--findings", type=int, default=100_000)
    parser.add_argument("formats", nargs="*")
    options = parser.parse_args()
    sizes = {"small": options.findings // 10, "large": options.findings}
    missed = False
    with scratch_ledger() as folder:
        for slug, size in sizes.items():
            _fill(slug, folder / slug, size)
        print(f"Peak memory at {sizes['small']:,} and {sizes['large']:,} findings", flush=True)
        for case in CASES:
            if options.formats and case.split()[0] not in options.formats:
                continue
            (small, _, _), (large, written, took) = (_export(slug, case) for slug in sizes)
            missed |= large / small > TARGET
            print(
                f"{case:<20} {small:4.0f} MB, {large:4.0f} MB: {large / small:.2f} (target {TARGET})"
                f"   {written:,.0f} MB written in {took:.0f} s",
                flush=True,
            )
    sys.exit(missed)


def _fill(slug: str, folder: Path, size: int) -> None:
    """Through the real import. Each finding then gets a copy of one advisory as its publication."""
    from msgspec.structs import replace

    from findings.access import with_case_relations
    from findings.db.bulk import as_json, run_sql
    from findings.evidence.case import FindingCase
    from findings.importing.import_report import import_report
    from findings.projects.actions.accounts import operator
    from findings.projects.actions.projects import create_project
    from findings.publishing.advisory import draft_advisory
    from verifier.readers import read_report
    from verifier.sources import open_source

    report, source = write_workload(folder, size)
    project = create_project(slug, by=operator())
    import_report(project, read_report(report), open_source(source))
    advisory = replace(draft_advisory(FindingCase(with_case_relations(project.findings.all())[0])), cve="CVE-2026-0001")
    run_sql(_PUBLISH_ALL, operator().pk, as_json(advisory), project.pk)
    run_sql("ANALYZE")


def _export(slug: str, case: str) -> tuple[float, float, float]:
    """Its peak and its output in MB, and its seconds."""
    command = [sys.executable, "-c", _MEASURED, "export", "--project", slug, "--format", *case.split()]
    start, written = time.perf_counter(), 0
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        while chunk := os.read(child.stdout.fileno(), 1 << 20):
            written += len(chunk)
        said = child.stderr.read().decode()
    if child.returncode:
        sys.exit(f"export --format {case} failed:\n{said}")
    return int(said.split()[-1]) / 1024, written / 2**20, time.perf_counter() - start


if __name__ == "__main__":
    main()
