"""Merges runs that share a tool and a scope, so that the second does not mark the first's findings gone."""

from msgspec.structs import replace

from verifier.readers.account import joined_status
from verifier.report import Run


def join_runs(runs: list[Run]) -> tuple[Run, ...]:
    groups: dict[tuple[str, str], list[Run]] = {}
    for run in runs:
        groups.setdefault((run.tool.name, run.scope), []).append(run)
    return tuple(group[0] if len(group) == 1 else _joined(group) for group in groups.values())


def _joined(group: list[Run]) -> Run:
    runs = [_with_id_prefix(run, f"{number}.") for number, run in enumerate(group, 1)]
    models = {run.tool.model for run in runs}
    rewords = any(run.tool.is_model for run in runs)
    stated = [run.files for run in runs if run.files is not None]
    return replace(
        runs[0],
        # A verifier's independence is judged against the model, so a run of several models names none.
        tool=replace(runs[0].tool, model=models.pop() if len(models) == 1 else "", rewords=rewords),
        status=joined_status(run.status for run in runs),
        scanned_at=max((run.scanned_at for run in runs if run.scanned_at), default=None),
        scanned_in=runs[0].scanned_in if len({run.scanned_in for run in runs}) == 1 else "",
        folder=runs[0].folder if len({run.folder for run in runs}) == 1 else "",
        discoveries=tuple(discovery for run in runs for discovery in run.discoveries),
        rules=tuple({rule.id: rule for run in runs for rule in run.rules}.values()),
        rules_off=tuple(sorted({rule for run in runs for rule in run.rules_off})),
        verifications=tuple(answer for run in runs for answer in run.verifications),
        unknowns=tuple(unknown for run in runs for unknown in run.unknowns),
        gaps=tuple(gap for run in runs for gap in run.gaps),
        files=tuple(file for files in stated for file in files) if stated else None,
        manifests=tuple(path for run in runs for path in run.manifests),
        targets=tuple(target for run in runs for target in run.targets),
        tokens=sum(run.tokens or 0 for run in runs) or None,
        warnings=tuple(warning for run in runs for warning in run.warnings),
        former_texts=tuple(pair for run in runs for pair in run.former_texts),
    )


def _with_id_prefix(run: Run, prefix: str) -> Run:
    """Prefixes ids so that they stay unique, and limits each verification pass to its own run's discoveries."""
    own = tuple(discovery.id for discovery in run.discoveries)
    return replace(
        run,
        discoveries=tuple(replace(discovery, id=prefix + discovery.id) for discovery in run.discoveries),
        unknowns=tuple(replace(u, discovery=prefix + u.discovery) if u.discovery else u for u in run.unknowns),
        verifications=tuple(
            replace(
                answer,
                asked=tuple(prefix + ref for ref in (own if answer.asked is None else answer.asked)),
                opinions=tuple(replace(opinion, discovery=prefix + opinion.discovery) for opinion in answer.opinions),
            )
            for answer in run.verifications
        ),
    )
