"""Publications, with their amendments, corrections and retractions, and the embargoes of findings."""

from collections.abc import Iterator
from datetime import date

import pgtrigger
from msgspec.structs import replace

from findings.ledger.append import NewEvent, append_event
from findings.ledger.event_data import CorrectionData, EventData, PublishData
from findings.models import Correction, Excerpt, Finding, Project, Publication
from findings.models.advisories import disclosure_of
from findings.models.events import FindingFields
from findings.projects.actions.accounts import operator
from findings.publishing.actions.disclose import record_disclosure
from findings.publishing.advisory import advisory_from_json
from findings.publishing.amendments import append_amendment, disclosures_of
from findings.publishing.exports.entries import publication_name
from findings.vocabulary import Action, CorrectionKind, FindingState
from reviewapp.backups.carrying.people import People
from reviewapp.backups.carrying.rows import copy_row
from reviewapp.backups.carrying.snapshot import ProjectSnapshot


def carry_publications(old: ProjectSnapshot, project: Project, people: People) -> Iterator[str]:
    for source in old.publications:
        name = publication_name(project, source.number)
        publication = project.publications.filter(number=source.number).first()
        if publication is None and (publication := _publish_again(source, old, project, people)):
            yield f"{name} stays published."
        if publication is None or publication.digest != source.digest:
            yield f"{name} is lost, as the backup does not hold its finding as it was published."
            continue
        if _carry_amendments(source, publication, people):
            yield f"{name} keeps its amendments and embargo."
        for correction in _carry_corrections(source, publication, people):
            yield f"{name} keeps its {correction.kind}."


def carry_embargoes(old: ProjectSnapshot, project: Project) -> Iterator[str]:
    for (pk, created_at), until in old.embargoes.items():
        if finding := project.findings.filter(pk=pk, created_at=created_at).first():
            head = finding.merged_into or finding
            if until > (disclosure_of(head).embargo_until or date.min):
                summary = f"kept the embargo until {until} through a restore"
                record_disclosure(head, None, summary, {"embargo_until": until})
                yield f"finding {head.pk} stays under embargo until {until}."


def _publish_again(source: Publication, old: ProjectSnapshot, project: Project, people: People) -> Publication | None:
    same = project.findings.filter(pk=source.finding_id, created_at=source.finding.created_at, merged_into=None)
    if (finding := same.first()) is None:
        return None
    advisory = advisory_from_json(source.content)
    cited = {digest for each in advisory.exhibits for digest in each.exhibit.digests} & old.excerpts.keys()
    for digest in cited - set(
        Excerpt.objects.filter(project=project, digest__in=cited).values_list("digest", flat=True)
    ):
        copy_row(old.excerpts[digest], project_id=project.pk)
    publication = copy_row(source, project_id=project.pk, by_id=people.author(source.by_id))
    sets = FindingFields(
        state=FindingState.PUBLISHED,
        flag="",
        failed_gate="",
        vector=advisory.vector,
        decided_severity=advisory.severity,
    )
    summary = f"published it as number {source.number}"
    _record(finding, publication, Action.PUBLISH, summary, sets, PublishData(source.number))
    return publication


def _carry_amendments(source: Publication, publication: Publication, people: People) -> bool:
    """The whole chain is replaced, since each upgrade from 0.1.0 makes an amendment 0 with a digest of its own."""
    ours, theirs = list(source.amendments.all()), list(publication.amendments.all())
    our_digests, their_digests = ({each.digest for each in chain if each.by_id} for chain in (ours, theirs))
    until, restored = disclosures_of(source)[-1].embargo_until, disclosures_of(publication)[-1]
    longer = (until or date.min) > (restored.embargo_until or date.min)
    if their_digests < our_digests or (their_digests == our_digests and longer):
        with pgtrigger.ignore():
            publication.amendments.all().delete()
        for each in ours:
            copy_row(each, publication_id=publication.pk, by_id=people.author(each.by_id))
        return True
    if longer and our_digests - their_digests:  # Each side has amendments that the other lacks.
        append_amendment(publication, replace(restored, embargo_until=until), operator())
        return True
    return False


def _carry_corrections(source: Publication, publication: Publication, people: People) -> Iterator[Correction]:
    for each in sorted(source.corrections.all(), key=lambda correction: correction.number):
        if publication.corrections.filter(at=each.at, kind=each.kind).exists():
            continue
        number = publication.corrections.count() + 1
        correction = copy_row(each, publication_id=publication.pk, number=number, by_id=people.author(each.by_id))
        finding, data = Finding.objects.get(pk=publication.finding_id), CorrectionData(source.number, number)
        if finding.publications.latest("number") == publication and not finding.merged_into_id:
            if each.kind == CorrectionKind.RETRACTION:
                sets = FindingFields(state=FindingState.RETRACTED, flag="")
                _record(finding, correction, Action.RETRACT, f"retracted publication {source.number}", sets, data)
            else:
                sets = (
                    FindingFields(vector=each.vector, decided_severity=each.severity)
                    if each.vector
                    else FindingFields()
                )
                summary = f"added correction {number} to publication {source.number}"
                _record(finding, correction, Action.CORRECT, summary, sets, data)
        yield correction


def _record(
    finding: Finding, row: Publication | Correction, action: Action, summary: str, sets: FindingFields, data: EventData
) -> None:
    """Repeats a person's decision in their name. The gate was passed when they took it."""
    after = sets.differing_from(finding)
    before = after.apply_to(finding)
    finding.version += 1
    finding.save(update_fields=["version", *after.as_dict()])
    new = NewEvent(
        finding_id=finding.pk,
        action=action,
        by=row.by,
        at=row.at,
        summary=f"{summary} (kept through a restore)",
        reason=row.text if isinstance(row, Correction) else "",
        version=finding.version,
        before=before,
        after=after,
        data=data,
    )
    append_event(new)
