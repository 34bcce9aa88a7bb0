"""The findings that a tool and scope already have, as much of each as an import needs."""

from collections.abc import Collection, Mapping
from itertools import groupby

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from findings.db.bulk import run_sql
from findings.importing.earlier_evidence import load_exhibits
from verifier.checking import CheckedRun
from verifier.masking.scrubbing import masked_identity
from verifier.presence import Rescan
from verifier.recognition.identity import Identity
from verifier.recognition.renamed_rules import renamed_rules
from verifier.subjects import SUBJECTS
from verifier.vocabulary import Presence

_LAST_RESORTS: dict[str, int] = {Presence.GONE: 1, Presence.SET_ASIDE: 2}
_decode_identity = msgspec.json.Decoder(Identity).decode


class KnownFinding(Struct, gc=False):
    identity: Identity
    id: int
    presence: str  # On the main branch.
    branch: str
    grade: str
    verdict: str
    amended: bool  # A person struck or added an exhibit.
    # Its `Absence` on the run's branch, if it has one:
    absent: str | None
    absence_reason: str | None
    last_seen_id: int | None
    anchoring_id: int
    anchoring_digest: str
    evidence: str
    surroundings: str
    discovery_id: int
    discovery_digest: str
    verification_id: int | None
    verification_digest: str | None
    severity: str  # As the tool last claimed it.
    variant_of: int | None

    @property
    def set_aside(self) -> bool:
        """Such a finding is recognised, so that people's work on it returns. In all else it is a new one."""
        return self.presence == Presence.SET_ASIDE


_KNOWN = """
    SELECT a.identity::text, f.id, f.presence, f.branch, f.evidence, f.verdict,
           f.struck IS NOT NULL OR f.added IS NOT NULL, b.presence, b.reason, b.last_seen_id,
           a.id, a.digest, a.evidence, a.surroundings, d.id, d.digest, v.id, v.digest, d.severity, o.original_id
    FROM findings_finding f
    JOIN findings_track t ON t.finding_id = f.id
    JOIN findings_anchoring a ON a.id = t.anchoring_id
    JOIN findings_discovery d ON d.id = a.discovery_id
    LEFT JOIN findings_verification v ON v.id = t.verification_id
    LEFT JOIN findings_variant o ON o.finding_id = f.id
    LEFT JOIN findings_absence b ON b.finding_id = f.id AND b.branch = %s
    WHERE f.project_id = %s AND f.tool = %s AND f.scope = %s
"""


def load_known(project_id: int, tool: str, scope: str, branch: str) -> dict[int, KnownFinding]:
    rows = run_sql(_KNOWN, branch, project_id, tool, scope)
    return {row[1]: KnownFinding(masked_identity(_decode_identity(row[0])), *row[1:]) for row in rows}


def add_missing_spans(project_id: int, known: dict[int, KnownFinding], rescan: Rescan) -> None:
    """Lets a sink that 0.1.0 stored be followed through a reformatting that comes before its next report."""
    if not (source := rescan.source):
        return
    lacking = [
        each
        for each in known.values()
        if (old := each.identity).sink and old.in_source and not old.sink.span
        if old.path not in source.sizes or source.sha256(old.path) != old.sha256
    ]
    exhibits = load_exhibits(project_id, (each.anchoring_id for each in lacking), rescan.hasher)
    for each in lacking:
        spans = {exhibit.mark.text: exhibit.mark.span for exhibit in exhibits[each.id] if exhibit.mark}
        if sink := each.identity.sink:
            each.identity = replace(each.identity, sink=replace(sink, span=spans.get(sink.text)))


def recognise(
    known: dict[int, KnownFinding], checked: CheckedRun, rescan: Rescan, *, on_main: bool
) -> list[KnownFinding | None]:
    """For each discovery, its finding. One that is gone or set aside is matched only if no other one is."""
    recognised: list[KnownFinding | None] = [None] * len(checked.findings)
    renamed = renamed_rules((each.identity.rule for each in known.values()), checked)
    current = {position: each.identity for position, each in enumerate(checked.findings)}
    former = {position: each.former_identity for position, each in enumerate(checked.findings) if each.former_identity}

    def match(candidates: dict[int, Identity], identities: Mapping[int, Identity] = current) -> Collection[int]:
        matched = set()
        for kind in {each.kind for each in candidates.values()}:
            left = [at for at, each in identities.items() if recognised[at] is None and each.kind == kind]
            alike = {finding: each for finding, each in candidates.items() if each.kind == kind}
            for index, finding in SUBJECTS[kind].match(alike, [identities[at] for at in left], rescan).items():
                recognised[left[index]] = known[finding]
                matched.add(finding)
        return matched

    def turn(each: KnownFinding) -> tuple[int, bool]:
        """What only a branch reported must not take the main branch's match from a finding that people worked on."""
        return _LAST_RESORTS.get(each.presence, 0), on_main and bool(each.branch)

    originals = sorted((each for each in known.values() if not each.variant_of), key=turn)
    for _, group in groupby(originals, turn):
        candidates = {each.id: each.identity for each in group}
        matched = set(match(candidates))
        if former:
            matched.update(match({key: i for key, i in candidates.items() if key not in matched}, former))
        match(
            {
                key: replace(i, rule=renamed[i.rule])
                for key, i in candidates.items()
                if i.rule in renamed and key not in matched
            }
        )
    return recognised
