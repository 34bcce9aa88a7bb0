"""What changed evidence does to a finding: the one automatic move, back to open, and the flags short of it."""

from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec.structs import replace

from findings.db.bulk import as_array, as_json, fetch
from findings.evidence.exhibits import (
    EvidenceChangeData,
    Filed,
    cite,
    evidence_digest,
    filed,
    from_json,
    load_excerpts,
    standing,
    store_excerpts,
)
from findings.importing.staging import Staged
from findings.ledger.append import NewEvent, append_events
from findings.models import Finding, Run, Track
from findings.models.events import FindingFields
from findings.source.known_secrets import claimed_secrets
from findings.vocabulary import Action, Flag, State
from verifier.evidence_changes import Difference, difference
from verifier.exhibit_placement import Excerpt, Placed, Placer, grade
from verifier.recognition.line_hashes import Marker
from verifier.report import Exhibit
from verifier.sources import Source

_WORDS = {
    Difference.NEARBY: "found that code next to an exhibit has changed",
    Difference.RECITED: "changed the exhibits; the code that they showed before is unchanged",
    Difference.MOVED_AWAY: "found an exhibit in wholly different surroundings",
    Difference.TEXT: "found that an exhibit's own text has changed",
}
_UNPUBLISHED = (State.OPEN, State.WAITING, State.PROMOTED, State.REJECTED)
_DECIDED = ("version", "state", "flag", "decided_severity", "vector")
_SAVE = """
    UPDATE findings_finding AS finding SET version = (change->>1)::int, state = change->>2, flag = change->>3,
        decided_severity = change->>4, vector = change->>5
    FROM jsonb_array_elements(%s::jsonb) AS change WHERE finding.id = (change->>0)::int8
"""


@dataclass
class _Change:
    finding: Finding
    before: list[Filed]
    after: list[Filed]
    difference: Difference


class EvidenceReview:
    """`prepare` runs before the tracks move. `settle` locks findings, so it is the import's last step."""

    def __init__(self, run: Run, source: Source | None, marker: Marker) -> None:
        self._run = run
        self._source = source
        self._marker = marker
        self._changes: list[_Change] = []

    def prepare(self, staged: list[Staged], facets: dict[int, dict[str, Any]]) -> None:
        suspects = {each.finding_id: each for each in staged if each.known and each.leads and _suspect(each)}
        findings = list(Finding.objects.filter(id__in=suspects).select_related("track__anchoring"))
        reanchored = self._reanchor([finding for finding in findings if finding.added], suspects)
        for finding in findings:
            track = finding.track
            before = standing(
                cite(from_json(track.anchoring.exhibits), finding.struck, finding.added, track.reanchored)
            )
            again = reanchored.get(finding.pk, track.reanchored)
            after = standing(cite(suspects[finding.pk].exhibits, finding.struck, finding.added, again))
            if grade(after) != finding.evidence:
                facets[finding.pk]["evidence"] = grade(after)
            if found := difference(before, after, self._source, self._marker):
                self._changes.append(_Change(finding, before, after, found))
                if found is Difference.NEARBY and finding.state != State.OPEN and not finding.flag:
                    facets[finding.pk]["flag"] = Flag.NEARBY_CHANGED

    def _reanchor(self, findings: list[Finding], staged: dict[int, Staged]) -> dict[int, dict[str, object]]:
        """Analysts' exhibits belong to the finding, so they are searched for again in each new source."""
        if not self._source or not findings:
            return {}
        supplied = [
            (finding, each) for finding in findings for each in cite([], None, finding.added, finding.track.reanchored)
        ]
        texts = load_excerpts(self._run.project_id, [each.exhibit for _, each in supplied])
        asked = []
        for finding, each in supplied:
            old, now = each.exhibit, staged[finding.pk]
            renamed = now.known and old.path == now.known.identity.path and old.path not in self._source.sizes
            quote = texts[old.digest].text if old.digest in texts else ""
            asked.append(Exhibit(old.role, now.identity.path if renamed else old.path, old.lines, quote, old.note))
        excerpts: dict[str, Excerpt] = {}
        placed: dict[int, dict[str, object]] = {}
        for (finding, each), new in zip(supplied, self._place(self._source, asked), strict=True):
            unchanged = (new.sha256, new.path) == (each.exhibit.sha256, each.exhibit.path)
            kept = each.exhibit if unchanged else filed(replace(new, claimed=new.lines or new.claimed), excerpts)
            placed.setdefault(finding.pk, {})[each.key] = msgspec.to_builtins(kept)
        store_excerpts(self._run.project_id, excerpts)
        Track.objects.bulk_update(
            [Track(finding_id=pk, reanchored=each) for pk, each in placed.items()], ["reanchored"]
        )
        return placed

    def _place(self, source: Source, asked: list[Exhibit]) -> list[Placed]:
        readable = {each.path for each in asked if each.path in source.sizes and source.searchable(each.path)}
        told = {
            path: claimed_secrets(self._run.project_id, path, source.sha256(path), source.text(path))
            for path in readable
        }
        return Placer(source, self._marker).place(asked, told=told)

    def settle(self) -> None:
        weighty = as_array(change.finding.pk for change in self._changes if change.difference > Difference.NEARBY)
        locking = f"SELECT id, {', '.join(_DECIDED)} FROM findings_finding WHERE id = ANY(%s::int8[]) ORDER BY id"
        locked = {row[0]: row[1:] for row in fetch(locking + " FOR NO KEY UPDATE", weighty)} if self._changes else {}
        events, saved = [], []
        for change in self._changes:
            finding, event = change.finding, self._event(change)
            if finding.pk in locked:
                vars(finding).update(zip(_DECIDED, locked[finding.pk], strict=True))
                _apply(change, event)
                saved.append((finding.pk, *(getattr(finding, name) for name in _DECIDED)))
            elif finding.state == State.OPEN:
                continue
            elif not finding.flag:
                event.before, event.after = FindingFields(flag=""), FindingFields(flag=Flag.NEARBY_CHANGED)
            events.append(event)
        append_events(events)
        if saved:
            fetch(_SAVE, as_json(saved))

    def _event(self, change: _Change) -> NewEvent:
        rewritten = change.difference is Difference.TEXT
        return NewEvent(
            finding_id=change.finding.pk,
            action=Action.NEARBY_CHANGED if change.difference is Difference.NEARBY else Action.EVIDENCE_CHANGED,
            run_id=self._run.pk,
            summary=_WORDS[change.difference],
            evidence=evidence_digest(change.after),
            data=EvidenceChangeData(change.before, change.after, change.difference.reopens, rewritten),
        )


def _suspect(each: Staged) -> bool:
    assert each.known
    return each.known.amended or (each.evidence, each.surroundings) != (each.known.evidence, each.known.surroundings)


def _apply(change: _Change, event: NewEvent) -> None:
    finding, fields = change.finding, FindingFields()
    if change.difference.reopens and finding.state in (State.PROMOTED, State.REJECTED):
        fields |= FindingFields(state=State.OPEN)
        event.summary += ", which reopens the finding"
    if change.difference is Difference.TEXT and finding.decided_severity and finding.state in _UNPUBLISHED:
        fields |= FindingFields(decided_severity="", vector="")
        event.summary += f". Its rating of {finding.decided_severity} was of the earlier code, and lapses"
    if fields.as_dict() or finding.state != State.OPEN:
        fields |= FindingFields(flag=Flag.EVIDENCE_CHANGED)
    event.before, event.after = fields.apply_to(finding), fields
    finding.version = event.version = finding.version + 1
