"""Reviews the files of `needs_context` unknowns again, whichever tool raised them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from findings.importing.commit_order import is_older_source
from findings.ledger.append import NewEvent, append_event
from findings.ledger.close_unknowns import close_unknowns, why_not_closed_by
from findings.ledger.unknown_proofs import RerunAnswer
from findings.models import Project, Run, Unknown
from findings.vocabulary import Action, UnknownState
from verifier import report
from verifier.errors import BadInput
from verifier.review import Options, PassKind, ReviewResult, Root
from verifier.review.bundling import Bundler
from verifier.review.inventory import SourceInventory
from verifier.sources import Source
from verifier.vocabulary import Severity, UnknownType

MAX_RERUNS = 500
_MAX_SUGGESTIONS = 2000


@dataclass
class Rerun:
    unknown: Unknown
    picked: str = ""
    root: Root | None = None
    skipped: str = ""  # Why it cannot be run again, whatever is picked.
    fault: str = ""  # Why the picked file cannot be sent.
    suggestions: Sequence[str] = field(default_factory=list)


def reruns_of(project: Project, ids: Sequence[int], picked: Mapping[int, str]) -> list[Rerun]:
    """The most severe first, since a budget can run out. They make one run, and so must share a scope."""
    if len(ids) > MAX_RERUNS:
        raise BadInput(f"At most {MAX_RERUNS} unknowns can be run again at once.")
    found = project.unknowns.filter(pk__in=ids).select_related("run__source", "finding")
    found = found.defer("run__files", "run__source__files", "finding__search")
    ordered = sorted(found, key=lambda each: (-Severity(each.severity or Severity.INFO).rank, each.pk))
    reruns = [_rerun(unknown, picked.get(unknown.pk, "").strip()) for unknown in ordered]
    scope = scope_of(reruns)
    for each in reruns:
        if each.root and _scope(each.unknown) != scope:
            each.root, each.skipped = None, "It belongs to another scope than the others. Run it again on its own."
    return reruns


def scope_of(reruns: Sequence[Rerun]) -> str:
    return next((_scope(each.unknown) for each in reruns if each.root), "")


def check_bundles(reruns: Sequence[Rerun], source: Source, options: Options) -> None:
    """Notes on each what the source or the budgets refuse."""
    inventory = SourceInventory(source, options)
    bundler = Bundler(inventory, options)
    for each in reruns:
        if root := each.root:
            try:
                part = bundler.around(Root(root.path)).part
            except BadInput as refusal:
                each.root, each.skipped = None, str(refusal)
                continue
            each.suggestions = inventory.members[part.prefix][: _MAX_SUGGESTIONS // len(reruns)]
            try:
                bundler.around(root)
            except BadInput as fault:
                each.fault = str(fault)


def roots_of(reruns: Sequence[Rerun]) -> tuple[Root, ...]:
    """Unknowns about one file share one question."""
    roots: dict[str, Root] = {}
    for root in (each.root for each in reruns if each.root):
        before = roots.get(root.path, Root(root.path))
        roots[root.path] = Root(root.path, before.hints + root.hints, before.with_paths + root.with_paths)
    return tuple(roots.values())


def record_rerun_answers(ids: Sequence[int], run: Run, done: ReviewResult) -> None:
    """A later answer supersedes a tool's question. A person's, or one on a finding, is for a person to close."""
    said = {each.root: each for each in done.records if each.kind is PassKind.REVIEW and not each.why}
    asked = Unknown.objects.filter(project=run.project_id, pk__in=ids).exclude(run=run).select_related("finding")
    for unknown in asked.select_for_update(no_key=True, of=["self"]).order_by("id"):
        if run.source and unknown.run and is_older_source(run.source.digest, unknown.run):
            continue  # The question is about later code.
        if record := said.get(_path(unknown)):
            proof = RerunAnswer(run, record)
            if not why_not_closed_by(proof, unknown):
                close_unknowns([unknown], proof)
            elif unknown.finding_id:
                append_event(
                    NewEvent(finding_id=unknown.finding_id, action=Action.UNKNOWN, run_id=run.pk, summary=proof.summary)
                )


def _rerun(unknown: Unknown, picked: str) -> Rerun:
    asked = report.Unknown(
        type=UnknownType(unknown.type), assertion=unknown.assertion, path=_path(unknown), hints=tuple(unknown.hints)
    )
    try:
        root = Root.of(asked, [picked] if picked else [])
    except BadInput as refusal:
        return Rerun(unknown, skipped=str(refusal))
    if unknown.state != UnknownState.OPEN:
        return Rerun(unknown, skipped=f"It is {unknown.state} already.")
    return Rerun(unknown, picked, root)


def _path(unknown: Unknown) -> str:
    return unknown.path or (unknown.finding.path if unknown.finding else "")


def _scope(unknown: Unknown) -> str:
    return unknown.run.scope if unknown.run else unknown.finding.scope if unknown.finding else ""
