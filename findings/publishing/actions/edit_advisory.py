from django.contrib.auth.models import User
from msgspec.structs import asdict, replace

from findings.errors import Refused
from findings.models import Event
from findings.publishing.advisory_text import AdvisoryEditData, AdvisoryText, advisory_text_of, changed_fields
from findings.publishing.public_content import draft_content
from findings.publishing.version_ranges import require_affected_versions, require_fix_after_flaw
from findings.triage.locked_finding import deciding
from findings.user_text import clean_user_text, require_text
from findings.vocabulary import Action


def edit_advisory(finding_id: int, *, by: User, version: int, wording: AdvisoryText) -> Event:
    with deciding(finding_id, Action.EDIT_ADVISORY, by=by, version=version) as case:
        require_text(wording.title, "An advisory needs a title.")
        kept = replace(
            wording,
            **{
                name: clean_user_text(value, case.project.pk)
                for name, value in asdict(wording).items()
                if isinstance(value, str)
            },
            preconditions=_clean_lines(wording.preconditions, case.project.pk),
            steps=_clean_lines(wording.steps, case.project.pk),
        )
        require_affected_versions(kept, advisory_text_of(case))
        require_fix_after_flaw(kept, draft_content(case).disclosure.fixed_in)
        # Saving the same words would make this person the last editor, and let the real one approve their own text.
        if not (changed := changed_fields(advisory_text_of(case), kept)):
            raise Refused("Nothing was changed.")
        fields = ", ".join(each.label if each.label.isupper() else each.label.lower() for each in changed)
        return case.record(f"edited the advisory: {fields}", data=AdvisoryEditData(kept))


def _clean_lines(lines: tuple[str, ...], project_id: int) -> tuple[str, ...]:
    """Masks the lines together, since a private key spans several."""
    return tuple(filter(None, clean_user_text("\n".join(lines), project_id).split("\n")))
