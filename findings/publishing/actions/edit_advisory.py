from django.contrib.auth.models import User
from msgspec.structs import asdict, replace

from findings.errors import Refused
from findings.models import Event
from findings.publishing.advisory_text import (
    AdvisoryEditData,
    AdvisoryText,
    advisory_text_of,
    changed_fields,
    field_names,
    list_items,
)
from findings.publishing.public_content import draft_content
from findings.publishing.version_ranges import require_affected_versions, require_fix_after_flaw
from findings.triage.locked_finding import deciding
from findings.user_text import clean_user_text, require_text
from findings.vocabulary import Action


def edit_advisory(finding_id: int, *, by: User, version: int, wording: AdvisoryText) -> Event:
    with deciding(finding_id, Action.EDIT_ADVISORY, by=by, version=version) as case:
        was = advisory_text_of(case)
        kept = checked_wording(wording, was, case.project.pk, draft_content(case).disclosure.fixed_in)
        # Saving the same words would make this person the last editor, and let the real one approve their own text.
        if not (changed := changed_fields(was, kept)):
            raise Refused("Nothing was changed.")
        return case.record(f"edited the advisory: {field_names(changed)}", data=AdvisoryEditData(kept))


def checked_wording(wording: AdvisoryText, was: AdvisoryText, project_id: int, fixed_in: str) -> AdvisoryText:
    """As it is stored, with secrets masked."""
    require_text(wording.title, "An advisory needs a title.")
    texts = {name: clean_user_text(each, project_id) for name, each in asdict(wording).items() if isinstance(each, str)}
    lists = {name: _clean_lines(getattr(wording, name), project_id) for name in ("preconditions", "steps")}
    kept = replace(wording, **texts, **lists)
    require_affected_versions(kept, was)
    require_fix_after_flaw(kept, fixed_in)
    return kept


def _clean_lines(lines: tuple[str, ...], project_id: int) -> tuple[str, ...]:
    """Masks the lines together, since a private key spans several."""
    return list_items(clean_user_text("\n".join(lines), project_id))
