"""Bandit's SARIF lists the files that it read in its metrics, and nowhere else."""

from verifier.json_value import Json
from verifier.readers import loose
from verifier.readers.account import Account
from verifier.report import Examined, Tool

_TOTALS = "_totals"


def measured_files(tool: Tool, properties: Json, account: Account) -> tuple[Examined, ...] | None:
    """None for another tool, or without metrics."""
    metrics = loose.mapping(loose.mapping(properties).get("metrics"))
    if tool.name.lower() != "bandit" or _TOTALS not in metrics:
        return None
    named = {path: counts for name, counts in metrics.items() if name != _TOTALS and (path := loose.path(name))}
    files = tuple(Examined(path, silenced=_silenced(loose.mapping(counts))) for path, counts in named.items())
    if not files and not loose.integer(loose.mapping(metrics[_TOTALS]).get("loc")):
        account.unfinished("the tool read no file")
    return files or None


def _silenced(counts: dict[str, Json]) -> int:
    """By `# nosec`, alone or with a rule's id."""
    return sum(loose.integer(counts.get(name)) or 0 for name in ("nosec", "skipped_tests"))
