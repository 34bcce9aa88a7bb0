"""Keeps what a run overwrites and a replay of the ledger cannot give again, so that the run can be set aside."""

from typing import Any

from msgspec import Struct, convert, to_builtins

from findings.importing.staging import StagedDiscovery
from findings.models import Run, Track, Unknown
from findings.models.runs import Overwritten

UnknownValues = dict[str, Any]  # By column.

UNKNOWN_COLUMNS = (
    *("run_id", "assertion", "path", "component", "severity", "hints", "missing_preconditions"),
    *("lapsed", "state", "answer"),
)


class EarlierTrack(Struct, frozen=True):
    verification_id: int | None
    replaced_by: int | None  # The verification that the run left in its place.
    reanchored: dict[str, object] | None


class EarlierValues(Struct, frozen=True):
    tracks: dict[int, EarlierTrack] = {}  # By finding id.
    unknowns: dict[int, UnknownValues | None] = {}  # The columns that changed. None: the run raised it.


def earlier_values(run: Run) -> EarlierValues:
    """Empty for a run that 0.1.0 filed."""
    stored = Overwritten.objects.filter(run=run).values("tracks", "unknowns").first()
    return convert(stored or {}, EarlierValues, str_keys=True)


class OverwriteRecorder:
    """Make it before the run changes any track or unknown, and call `write` after."""

    def __init__(self, run: Run, staged: list[StagedDiscovery]) -> None:
        self._run = run
        self._current = [(each, each.known) for each in staged if each.known and each.is_current]
        self._reanchored, self._unknowns = self._read_reanchored(), self._read_unknowns()

    def write(self) -> None:
        reanchored, earlier = self._read_reanchored(), EarlierValues()
        for each, old in self._current:
            before = self._reanchored.get(old.id)
            if (old.verification_id, before) != (each.verification_id, reanchored.get(old.id)):
                earlier.tracks[old.id] = EarlierTrack(old.verification_id, each.verification_id, before)
        for pk, now in self._read_unknowns().items():
            if (was := self._unknowns.get(pk)) != now:
                earlier.unknowns[pk] = was and {name: value for name, value in was.items() if value != now[name]}
        if earlier.tracks or earlier.unknowns:
            Overwritten.objects.create(run=self._run, **to_builtins(earlier, str_keys=True))

    def _read_reanchored(self) -> dict[int, Any]:
        amended = [old.id for _, old in self._current if old.amended]
        return dict(Track.objects.filter(finding__in=amended).values_list("finding", "reanchored"))

    def _read_unknowns(self) -> dict[int, UnknownValues]:
        run = self._run
        unknowns = Unknown.objects.filter(project=run.project_id, run__tool=run.tool, run__scope=run.scope)
        return {row.pop("id"): row for row in unknowns.values("id", *UNKNOWN_COLUMNS)}
