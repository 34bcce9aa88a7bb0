"""A report that a person pasted: checked without storing anything, or filed."""

from typing import NamedTuple

from findings.access import ProjectAccess
from findings.importing.import_report import ImportResult, import_report
from findings.importing.options import ImportOptions
from findings.importing.written_importer import project_source
from findings.masking.identity_key import identity_key
from findings.masking.purged_text import PurgedText
from findings.vocabulary import MemberRole
from verifier.checking import CheckedRun, check_report
from verifier.masking.project_secrets import ProjectSecrets
from verifier.report import Report


class Preview(NamedTuple):
    checked: CheckedRun
    source_name: str  # Empty: the project has no source at hand.


def preview_report(access: ProjectAccess, report: Report) -> Preview:
    project = access.require(MemberRole.REVIEWER).project
    purged = PurgedText(project.pk)
    with project_source(project) as (source, _):
        (checked,) = check_report(report, source, identity_key(project), secrets=ProjectSecrets(purged.secrets_in))
        return Preview(purged.removed_from_run(checked), source.name if source else "")


def file_report(access: ProjectAccess, report: Report) -> ImportResult:
    """The same text again gives the same finding."""
    return import_report(access.require(MemberRole.REVIEWER).project, report, None, ImportOptions(by=access.user))
