from django.contrib.auth.models import User

from findings.db.locks import LockKind, lock_until_commit
from findings.errors import Forbidden, Refused
from findings.models import Event
from findings.publishing.actions.edit_advisory import checked_wording
from findings.publishing.actions.publish import AdvisoryChanged
from findings.publishing.advisory_text import AdvisoryEditData, AdvisoryText, RevisionData, changed_fields, field_names
from findings.publishing.amendments import append_amendment
from findings.publishing.corrections import append_correction
from findings.publishing.revisions import Revision, barred_from_revision
from findings.publishing.version_ranges import require_fix_after_flaw
from findings.triage.locked_finding import deciding
from findings.user_text import require_text
from findings.vocabulary import Action, CorrectionKind


def propose_revision(finding_id: int, *, by: User, version: int, wording: AdvisoryText, reason: str) -> Event:
    """`reason` becomes the text of the correction that announces it."""
    with deciding(finding_id, Action.PROPOSE_REVISION, by=by, version=version) as case:
        require_text(reason, "A revision needs its notice: what was wrong, and what is right.")
        revision = Revision(case)
        kept = checked_wording(wording, revision.in_force, case.project.pk, revision.current.values.fixed_in)
        if not (changed := changed_fields(revision.in_force, kept)):
            raise Refused("This is the text that is published.")
        return case.record(f"proposed a revision: {field_names(changed)}", reason, AdvisoryEditData(kept))


def approve_revision(finding_id: int, *, by: User, version: int, seen: str) -> Event:
    """`seen` is the `Revision.digest` that the approver read."""
    with deciding(finding_id, Action.REVISE, by=by, version=version) as case:
        lock_until_commit(LockKind.NUMBERING, case.project.pk)
        revision = Revision(case)
        revision.require_proposal()
        if by.pk in barred_from_revision(case):
            raise Forbidden("You wrote some of this revision, so somebody else must approve it.")
        if seen != revision.digest:
            raise AdvisoryChanged(version)
        publication, disclosure = revision.current.publication, revision.current.values
        assert publication
        require_fix_after_flaw(revision.proposed, disclosure.fixed_in)
        number = publication.amendments.filter(content__has_key="wording").count() + 1
        text = f"{revision.notice}\nRevision {number} changed: {field_names(revision.changes)}."
        correction = append_correction(case, CorrectionKind.CORRECTION, text, by)
        append_amendment(publication, disclosure, by, wording=revision.proposed)
        data = RevisionData(publication.number, correction.number, revision.proposed)
        return case.record(f"approved revision {number} of publication {publication.number}", data=data)


def decline_revision(finding_id: int, *, by: User, version: int, reason: str) -> Event:
    """An approver declines it, or its author withdraws it."""
    with deciding(finding_id, Action.DECLINE_REVISION, by=by, version=version) as case:
        if Revision(case).require_proposal().by == by:
            return case.record("withdrew the proposed revision", reason)
        if not case.access.can_approve:
            raise Forbidden("Only an approver can decline somebody else's revision.")
        return case.record("declined the proposed revision", require_text(reason, "Say why you decline it."))
