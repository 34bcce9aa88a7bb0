"""Files a report in the ledger. An import and a review made here take this same path."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from findings.db.locks import Lock, holding
from findings.evidence.identity_key import identity_key, key_check
from findings.evidence.purged_text import Purged
from findings.importing.facets import apply_pending
from findings.importing.options import Options
from findings.importing.run_importer import Filing
from findings.models import Project, Run
from findings.source.pinning import pin
from findings.vocabulary import Change
from verifier.checking import check_report
from verifier.report import Report
from verifier.sources import Source
from verifier.vocabulary import RunStatus

Progress = Callable[[str, int, int], None]  # The step, and how much of how much is done.


@dataclass(frozen=True)
class Imported:
    runs: list[Run]
    repeated: frozenset[int] = frozenset()  # Ids of runs that were there already, so that nothing was added.

    @property
    def status(self) -> RunStatus:
        return RunStatus.worst([RunStatus(run.status) for run in self.runs])

    @property
    def warnings(self) -> list[str]:
        return [warning for run in self.runs for warning in run.warnings]

    def changes(self) -> Counter[str]:
        total = Counter[str]()
        for run in self.runs:
            counts = Counter[str](run.changes)
            if run.pk in self.repeated:
                seen = counts[Change.NEW] + counts[Change.KNOWN] + counts[Change.BACK]
                counts = Counter({Change.KNOWN: seen, Change.UNREPORTED: counts[Change.UNREPORTED]})
            total += counts
        return total

    def as_json(self) -> dict[str, Any]:
        """`known` includes those that came back."""
        changes = self.changes()
        return {
            "run": self.runs[0].pk,
            "runs": [run.pk for run in self.runs],
            "branches": sorted({run.branch for run in self.runs} - {""}),  # Other than the main one.
            "status": self.status,
            "new": changes[Change.NEW],
            "known": changes[Change.KNOWN] + changes[Change.BACK],
            "back": changes[Change.BACK],
            "gone": changes[Change.GONE],
            "unreported": changes[Change.UNREPORTED],
            "exhibits": dict(sum((Counter[str](run.statuses) for run in self.runs), Counter[str]())),
            "warnings": self.warnings,
            "unchanged": len(self.repeated) == len(self.runs),
        }


def import_report(
    project: Project,
    report: Report,
    source: Source | None = None,
    options: Options | None = None,
    progress: Progress = lambda step, done, total: None,
    also: Callable[[Imported], None] = lambda imported: None,
) -> Imported:
    """One transaction, in which `also` runs last. The slow work comes before it, and holds no lock."""
    options = options or Options()
    key = identity_key(project)
    checked = check_report(report, source, key, lambda done, total: progress("Anchoring quotes", done, total))
    checked = Purged(project.pk).removed_from(checked)
    if source:
        progress("Pinning the source", 0, 0)
    source_digest = source.digest if source else ""
    progress("Filing the findings", 0, 0)
    with holding(Lock.IMPORT, project.pk):
        apply_pending(project.pk)
        with transaction.atomic():
            filings = [Filing(project, report, each, source, source_digest, key, options) for each in checked]
            repeated = frozenset(filing.repeat_of.pk for filing in filings if filing.repeat_of)
            # An upload is pinned again even for a repeat: that is how a source that expired is brought back.
            pinned = (
                pin(project, source, options.upload)
                if source and (options.upload or len(repeated) < len(filings))
                else None
            )
            imported = Imported([filing.repeat_of or filing.file(pinned) for filing in filings], repeated)
            if not project.key_check:
                Project.objects.filter(pk=project.pk).update(key_check=key_check(key))
            also(imported)
        apply_pending(project.pk)
    return imported
