"""An analyst's own finding, which is stored as a run and takes the path of every report."""

from collections.abc import Sequence
from typing import NamedTuple

from findings.access import ProjectAccess
from findings.db.bulk import digest_of
from findings.errors import NotFound, Refused
from findings.importing.import_report import ImportResult, import_report
from findings.importing.options import ImportOptions
from findings.ledger.close_unknowns import why_not_closed_by
from findings.ledger.unknown_proofs import FiledFinding, FiledFindingData
from findings.models import Finding, Run
from findings.source.file_lists import files_of
from findings.source.pinning import SourceUnavailable, reopen_source
from findings.source.read_files import open_pinned
from findings.triage.actions.add_exhibit import picked_quote
from findings.unknowns.locked_unknown import UnknownFields, locked_unknown
from findings.user_text import clean_user_text, require_text
from findings.vocabulary import ANALYST_TOOL, MemberRole, RunOrigin, UnknownAction
from verifier import limits, report
from verifier.source_text import SourceText
from verifier.sources import Source
from verifier.text import one_line
from verifier.vocabulary import Role, RunStatus, Severity

MAX_PICKS = 12


class PickedLines(NamedTuple):
    role: Role
    path: str
    lines: report.Lines


class ManualClaim(NamedTuple):
    title: str
    severity: Severity
    text: str = ""
    cwe: int | None = None
    component: str = ""
    preconditions: Sequence[str] = ()


def add_manual_finding(
    access: ProjectAccess,
    run: Run,
    claim: ManualClaim,
    picks: Sequence[PickedLines],
    unknown_id: int | None = None,
    *,
    seen: str,
) -> Finding:
    """`picks` are lines of the source that `run` pinned. Filing the same again gives the same finding.

    `seen` is the digest of the unknown that it is filed from, if any.
    """
    project = access.require(MemberRole.REVIEWER).project
    if run.project_id != project.pk or (unknown_id and not project.unknowns.filter(pk=unknown_id).exists()):
        raise NotFound
    texts = picked_files(run, picks)
    discovery = _discovery(claim, picks, texts, project.pk)
    said = report.Run(
        tool=report.Tool(ANALYST_TOOL),
        format=ANALYST_TOOL,
        status=RunStatus.COMPLETED,
        scope=run.scope,
        discoveries=(discovery,),
    )
    filed = project.findings.filter(tool=ANALYST_TOOL, scope=run.scope, rule=discovery.rule)

    def settle(imported: ImportResult) -> None:
        if unknown_id:
            _link(access, unknown_id, seen, filed.get())

    assert run.source
    upload = run.source.location if run.source.uploaded else ""
    options = ImportOptions(
        origin=RunOrigin.ANALYST, whole_scope=False, by=access.user, branch=run.branch, upload=upload
    )
    with reopen_source(run.source) as source:
        _read_as_shown(source, run, texts)
        whole = report.Report(f"Filed by {access.user.username}", digest_of(said), (said,))
        import_report(project, whole, source, options, also=settle)
    return filed.get()


def picked_files(run: Run, picks: Sequence[PickedLines]) -> dict[str, tuple[str, SourceText]]:
    """The hash and text of each, by path."""
    if run.source is None:
        raise Refused(f"Run {run.pk} came without source.")
    if len(picks) > MAX_PICKS:
        raise Refused(f"Pick at most {MAX_PICKS} places. More can be added on the finding's page.")
    paths = {pick.path for pick in picks}
    pinned = {file.path: file for file in files_of(run.source) if file.path in paths} if paths else {}
    for path in paths:
        if path not in pinned:
            raise SourceUnavailable(f"{path} is not in the pinned source.")
        if pinned[path].size > limits.SEARCHED_FILE_BYTES:
            raise SourceUnavailable(f"{path} is over {limits.SEARCHED_FILE_BYTES // limits.MB} MB, and is only hashed.")
    return {
        path: (file.sha256, open_pinned(run.project, path, file.sha256, run.source)) for path, file in pinned.items()
    }


def _discovery(
    claim: ManualClaim, picks: Sequence[PickedLines], texts: dict[str, tuple[str, SourceText]], project_id: int
) -> report.Discovery:
    title = one_line(clean_user_text(require_text(claim.title, "A finding needs a title."), project_id))
    if len(title) > limits.TITLE_CHARACTERS:
        raise Refused(f"A title may have {limits.TITLE_CHARACTERS} characters.")
    if all(pick.role is not Role.SINK for pick in picks):
        raise Refused("Pick the sink: the lines where the harm is done.")
    exhibits = []
    for pick in picks:
        sha256, text = texts[pick.path]
        quote, lines = picked_quote(text, pick.path, pick.lines)
        exhibits.append(report.Exhibit(pick.role, pick.path, lines, quote, sha256=sha256))
    component = one_line(clean_user_text(claim.component, project_id))
    return report.Discovery(
        id="A1",
        # A rule of its own, so that one analyst's claim is never taken for a rewording of another's.
        rule=f"{ANALYST_TOOL}-{digest_of((claim, picks))[:10]}",
        title=title,
        claim=clean_user_text(claim.text, project_id),
        severity=claim.severity,
        cwe=(claim.cwe,) if claim.cwe else (),
        component=report.Component(component) if component else None,
        preconditions=tuple(clean_user_text(each, project_id) for each in claim.preconditions),
        exhibits=tuple(exhibits),
    )


def _read_as_shown(source: Source, run: Run, texts: dict[str, tuple[str, SourceText]]) -> None:
    """The import gets the texts that the analyst saw, in which secrets that other claims gave away are masked."""
    for path, (sha256, _) in texts.items():
        if path not in source.sizes or source.sha256(path) != sha256:
            raise SourceUnavailable(f"{path} has changed since run {run.pk}. Pick the lines in a later run's source.")
    read = source.text
    source.text = lambda path: texts[path][1] if path in texts else read(path)  # type: ignore[method-assign]


def _link(access: ProjectAccess, unknown_id: int, seen: str, finding: Finding) -> None:
    """The finding answers a lack of context. A test or another system's question stays open, and goes with it."""
    with locked_unknown(unknown_id, by=access.user, needed=MemberRole.REVIEWER, seen=seen) as locked:
        unknown, proof = locked.unknown, FiledFinding(access.user, finding.pk)
        if any(
            FiledFindingData.of(event).finding == finding.pk
            for event in locked.events
            if event.step == UnknownAction.FILE
        ):
            return
        if why_not_closed_by(proof, unknown):
            fields = UnknownFields() if unknown.finding_id else UnknownFields(finding=finding)
            summary = proof.event(unknown).summary
            filed = locked.record(UnknownAction.FILE, summary, "", FiledFindingData(finding.pk), **fields)
        else:
            filed = locked.close(proof)
        locked.add_to_finding_timeline(filed)
