"""Finds the callers that a run's source adds to functions whose findings were rejected as unreachable."""

from collections import defaultdict
from typing import NamedTuple

from django.db.models import JSONField, OuterRef, Subquery
from msgspec import convert

from findings.evidence.exhibits import active_exhibits, exhibits_from_json, finding_exhibits
from findings.importing.options import ImportOptions
from findings.ledger.event_data import KnownCallers, NewCaller
from findings.models import Event, Finding, Project, Run
from findings.models.findings import REJECTED_AS_UNREACHABLE
from findings.source.callers import (
    CallSite,
    callers_in,
    function_of,
    is_parsed,
    known_callers,
    short_hash,
    without_known,
)
from findings.source.file_lists import files_of
from findings.source.file_parser import FileParser
from findings.source.pinning import scanned_paths
from findings.vocabulary import Action, RunOrigin
from verifier import report
from verifier.recognition.scanned_source import is_same_tree, shares_only_names
from verifier.sources import Source
from verifier.vocabulary import Presence

_SHOWN_CALLERS = 5


class NewCallers(NamedTuple):
    name: str
    callers: tuple[NewCaller, ...]
    number: int
    is_certain: bool  # Otherwise an earlier file could not be read, and may have called it too.

    @property
    def summary(self) -> str:
        first, callers = self.callers[0], "caller" if self.number == 1 else "callers"
        number, where = "a" if self.number == 1 else f"{self.number:,}", "at" if self.number == 1 else "the first at"
        found = f"new {callers} of {self.name}" if self.is_certain else f"{callers} of {self.name} that may be new"
        return f"found {number} {found}, {where} {first.path}:{first.line}"


class _Watched(NamedTuple):
    finding_id: int
    name: str
    known: KnownCallers


class NewCallerSearch:
    """It costs one query in a project that has no such finding."""

    def __init__(self, project: Project, claimed: report.Run, source: Source, options: ImportOptions) -> None:
        self._project, self._claimed, self._source, self._options = project, claimed, source, options

    def find(self, branch: str) -> dict[int, NewCallers]:
        """By finding: the main branch's, and those of `branch`."""
        origin, found = self._options.origin, dict[int, NewCallers]()
        brings_source = origin in (RunOrigin.IMPORT, RunOrigin.SOURCE, RunOrigin.REVIEW, RunOrigin.WRITTEN)
        if not brings_source or self._options.pinned_earlier or not (by_run := self._watched(branch)):
            return found
        source = self._source
        source.cover(scanned_paths(self._project))
        shown = [each for each in source.manifest if is_parsed(each) and source.searchable(each.path)]
        shown = [each for each in shown if not source.why_private(each.path)]
        files = FileParser(self._project, shown, lambda file: source.read(file.path))
        runs = Run.with_set_aside.filter(project=self._project, pk__in=by_run).select_related("source")
        for base in runs:
            found |= self._since(base, by_run[base.pk], files)
        return found

    def _watched(self, branch: str) -> dict[int, list[_Watched]]:
        """By the run whose source the person read. An earlier release did not keep that, so its time says which."""
        rejections = Event.objects.filter(finding=OuterRef("pk"), action=Action.REJECT).order_by("-id")
        series = {field: OuterRef(field) for field in ("project", "tool", "scope", "branch")}
        earlier = Run.objects.filter(**series, source__isnull=False, created_at__lte=OuterRef("rejected_at"))
        rows = (
            Finding.objects.filter(REJECTED_AS_UNREACHABLE, project=self._project, merged_into=None)
            .filter(branch__in={"", branch}, presence__in=[Presence.PRESENT, Presence.UNREPORTED])
            .annotate(rejected_at=Subquery(rejections.values("at")[:1]))
            .annotate(known=Subquery(rejections.values("data__callers")[:1], output_field=JSONField()))
            .annotate(run_then=Subquery(earlier.order_by("-scanned_at", "-id").values("id")[:1]))
            .values_list(
                "id", "known", "run_then", "track__anchoring__exhibits", "struck", "added", "track__reanchored"
            )
        )
        by_run = defaultdict(list)
        for pk, stored, run_then, exhibits, *amendments in rows:
            known = convert(stored, KnownCallers) if stored else KnownCallers(run_then or 0)
            name = function_of(active_exhibits(finding_exhibits(exhibits_from_json(exhibits), *amendments)))
            if name and known.run and known.watched:
                by_run[known.run].append(_Watched(pk, name, known))
        return by_run

    def _since(self, base: Run, watched: list[_Watched], files: FileParser) -> dict[int, NewCallers]:
        if not base.source or base.source.digest == self._source.digest:
            return {}
        before = {file.path: file.sha256 for file in files_of(base.source)}
        if not self._follows(base, before):
            return {}
        same = {file.path for file in self._source.manifest if before.get(file.path) == file.sha256}
        callers = {
            name: [
                each
                for file in files.naming(name, lambda file: file.path not in same)
                for each in callers_in(file, name)
            ]
            for name in {each.name for each in watched}
        }
        unread = {each.name for each in watched if callers[each.name] and each.known.seen is None}
        read_now = known_callers(self._project, base, unread) if unread else {}
        unchanged, found = set(map(short_hash, same)), {}
        for pk, name, known in (each for each in watched if callers[each.name]):
            known = read_now[name] if known.seen is None else known
            sites = (CallSite(*each.split()) for each in known.seen or ())
            new = without_known(callers[name], (site for site in sites if site.path not in unchanged))
            if new and known.watched and sum(len(file.definitions(name)) for file in files.naming(name)) <= 1:
                is_certain = known.complete or new[0].path not in before
                found[pk] = NewCallers(name, tuple(new[:_SHOWN_CALLERS]), len(new), is_certain)
        return found

    def _follows(self, base: Run, before: dict[str, str]) -> bool:
        """Whether the source is a later state of the base's tree. Within one tool's runs, the import knows that."""
        assert base.source
        claimed, source, checkout = self._claimed, self._source, self._options.checkout
        if (base.tool, base.scope) == (claimed.tool.name, claimed.scope) and claimed.format != report.WRITTEN_FORMAT:
            return True
        if checkout and base.committed_at:
            if checkout.folder != base.folder or checkout.committed_at < base.committed_at:
                return False
        elif self._project.runs.filter(source__digest=source.digest, branch="", pk__lt=base.pk).exists():
            return False
        return is_same_tree(before, source) and not shares_only_names(before, base.source.name, source)
