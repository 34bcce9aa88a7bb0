"""Writes a release's fixture: a backup of a rich project, a run file, and what later releases must read in them."""

import json
from collections import Counter

from findings.models import Event, Finding, Publication
from reviewapp.backups.backup import back_up
from tests.formats import rich
from verifier.readers import read_report


def write(desk, folder):
    rich.fill(desk)
    folder.mkdir(exist_ok=True)
    back_up(folder / "backup.zip")
    (folder / "run.json").write_bytes(rich.RUN_FILE)
    expected = {"ledger": ledger_facts(), "run": run_facts(folder / "run.json")}
    (folder / "expected.json").write_text(json.dumps(expected, indent=2) + "\n")


def ledger_facts():
    findings = Finding.objects.order_by("id").values_list("id", "state", "version", "presence", "title")
    return {
        "findings": [" ".join(map(str, each)) for each in findings],
        "events": dict(Counter(Event.objects.order_by("id").values_list("action", flat=True))),
        "publications": list(Publication.objects.order_by("id").values_list("digest", flat=True)),
    }


def run_facts(path):
    (run,) = read_report(path).runs
    return {
        "discoveries": [f"{each.id} {each.severity} {len(each.exhibits)} {each.title}" for each in run.discoveries],
        "gaps": len(run.gaps),
        "unknowns": len(run.unknowns),
    }
