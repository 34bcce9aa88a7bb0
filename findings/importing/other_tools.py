"""A package or a secret that another tool has reported already is one finding with that tool's.

Each tool keeps its own row, which its runs go on tracking. The new row is merged into the known one, so the flaw is
gone only once every tool says so, and a person can split the two.
"""

import msgspec

from findings.db.bulk import as_json, run_sql
from findings.importing.staging import StagedDiscovery
from findings.ledger.append import NewEvent, append_events
from findings.ledger.event_data import MergeData
from findings.models import Finding, Run
from findings.models.events import FindingFields
from findings.vocabulary import Action
from verifier.recognition.identity import Identity
from verifier.subjects import SUBJECTS
from verifier.vocabulary import Presence

_CANDIDATES = """
    SELECT f.id, f.scope, a.identity::text, d.details->>'image' IS NOT NULL FROM findings_finding f
    JOIN findings_track t ON t.finding_id = f.id
    JOIN findings_anchoring a ON a.id = t.anchoring_id
    JOIN findings_discovery d ON d.id = a.discovery_id
    WHERE f.project_id = %s AND NOT f.subject = 'code' AND f.subject = ANY(%s) AND f.tool <> %s
        AND f.branch IN ('', %s) AND f.presence <> %s
    ORDER BY f.branch, f.id
"""
_MERGE = """
    UPDATE findings_finding SET merged_into_id = (pair->>1)::int8
    FROM jsonb_array_elements(%s::jsonb) AS pair WHERE id = (pair->>0)::int8
"""
_decode_identity = msgspec.json.Decoder(Identity).decode


def find_twins(project_id: int, tool: str, scope: str, branch: str, fresh: list[StagedDiscovery]) -> None:
    """Sets `twin_id`. Two scopes can each have a manifest of one name, so across them its bytes must be the same."""
    fresh = [each for each in fresh if each.identity.keys and SUBJECTS[each.identity.kind].shared_by_tools]
    if not (kinds := sorted({each.identity.kind for each in fresh})):
        return
    by_key: dict[str, list[tuple[int, bool, str]]] = {}
    for pk, its_scope, stored, in_image in run_sql(
        _CANDIDATES, project_id, kinds, tool, branch, Presence.SET_ASIDE.value
    ):
        identity = _decode_identity(stored)
        for key in identity.keys:
            by_key.setdefault(key, []).append((pk, in_image or its_scope == scope, identity.sha256))
    for each in fresh if by_key else ():
        own = each.identity
        twins = (twin for key in own.keys for twin in by_key.get(key, ()))
        each.twin_id = next((pk for pk, same, digest in twins if same or (digest and digest == own.sha256)), 0)


def merge_twins(run: Run, staged: list[StagedDiscovery]) -> None:
    """It locks the known findings, so that nobody merges one of them meanwhile. Call it at the import's end."""
    if not (twins := {each.finding_id: each.twin_id for each in staged if each.twin_id}):
        return
    locked = Finding.objects.select_for_update(no_key=True).order_by("id").values_list("id", "merged_into", "tool")
    rows = {row[0]: row for row in locked.filter(id__in=set(twins.values()))}
    while above := {row[1] for row in rows.values() if row[1]} - rows.keys():
        rows |= {row[0]: row for row in locked.filter(id__in=above)}
    heads, events = {}, []
    for pk, head in twins.items():
        while above_it := rows[head][1]:
            head = above_it
        heads[pk] = head
        events += [
            NewEvent(
                finding_id=pk,
                action=Action.MERGE,
                run_id=run.pk,
                summary=f"reported what #{head} of {rows[head][2]} is about, so the two are one finding",
                before=FindingFields(merged_into_id=None),
                after=FindingFields(merged_into_id=head),
                data=MergeData(),
            ),
            NewEvent(
                finding_id=head, action=Action.MERGE, run_id=run.pk, summary=f"reported it too, as #{pk} of {run.tool}"
            ),
        ]
    run_sql(_MERGE, as_json(list(heads.items())))
    append_events(events)
