"""Stores a batch of written reports. It is no rescan: it adds reports, and says nothing of any others."""

import dataclasses
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime

from msgspec.structs import replace

from findings.importing.branches import branch_of_run
from findings.importing.earlier_evidence import load_exhibits
from findings.importing.known_findings import KnownFinding, load_known
from findings.importing.options import ImportOptions
from findings.importing.run_importer import RunImporter
from findings.importing.staging import StagedDiscovery, new_excerpts, restage
from findings.models import Project
from findings.source.latest import latest_source_run
from findings.source.pinning import reopen_source
from findings.vocabulary import RunOrigin
from verifier.checking import CheckedRun
from verifier.errors import BadInput
from verifier.excerpts import RedactedExcerpt
from verifier.report import WRITTEN_FORMAT, Report
from verifier.sources import Source
from verifier.text import count
from verifier.vocabulary import Presence

_NAMED = 3


def is_written(report: Report) -> bool:
    return all(run.format == WRITTEN_FORMAT for run in report.runs)


@contextmanager
def project_source(project: Project) -> Iterator[tuple[Source | None, str]]:
    """The latest pinned source, if it is at hand, and its name in the file storage if it was uploaded."""
    with ExitStack() as stack:
        run, source = latest_source_run(project), None
        if run and run.source:
            try:
                source = stack.enter_context(reopen_source(run.source))
                source.require_files()
            except BadInput:
                source = None
        yield source, run.source.location if source and run and run.source and run.source.uploaded else ""


def written_options(options: ImportOptions) -> ImportOptions:
    return dataclasses.replace(options, origin=RunOrigin.WRITTEN, whole_scope=False, full=False)


def without_repeats(project: Project, checked: CheckedRun) -> CheckedRun:
    """Two files with one text are one report. Sending a report again does not bring its code back."""
    run = checked.run
    known = load_known(project.pk, run.tool.name, run.scope, "").values()
    gone = {each.identity.message: each.id for each in known if each.presence == Presence.GONE}
    first, repeats, warnings = dict[str, str](), [], []
    for each in checked.findings:
        text, name = each.identity.message, each.discovery.id
        if text in gone:
            warnings.append(f"{name} was filed before as #{gone[text]}, and the code that it cites is gone")
        elif first.setdefault(text, name) != name:
            repeats.append(name)
    if repeats:
        warnings.append(
            f"filed once: {count(len(repeats), 'file')} with the text of another, such as {', '.join(repeats[:_NAMED])}"
        )
    kept = tuple(each for each in checked.findings if first.get(each.identity.message) == each.discovery.id)
    return replace(checked, findings=kept, run=replace(run, warnings=(*run.warnings, *warnings)))


class WrittenImporter(RunImporter):
    def _place_in_history(self) -> tuple[str, datetime]:
        """A report is about the product, whichever branch was checked out. One about an older commit is not late."""
        return branch_of_run(self._project, self._options.branch, None), self._stated_at

    @property
    def _sets_presence(self) -> bool:
        """Only the main branch's code can become the project's latest source."""
        return not branch_of_run(self._project, self._options.branch, self._options.checkout)

    def _stage(self, recognised: list[KnownFinding | None]) -> tuple[list[StagedDiscovery], dict[str, RedactedExcerpt]]:
        """A known report keeps its evidence: its links mean the lines of the source that it was first checked in."""
        staged, _ = super()._stage(recognised)
        again = [each.known for each in staged if each.known and each.is_current and not each.known.set_aside]
        earlier = load_exhibits(self._project.pk, (each.anchoring_id for each in again), self._marker)
        for index, each in enumerate(staged):
            if (old := each.known) and any(exhibit.status.found for exhibit in earlier.get(old.id, ())):
                staged[index] = restage(each.checked, old, earlier[old.id], old.identity, {})
        return staged, new_excerpts(staged)
