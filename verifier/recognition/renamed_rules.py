"""Semgrep puts the folder of its configuration before a rule's id, so the id changes when that folder moves."""

from collections import defaultdict
from collections.abc import Iterable

from verifier.checking import CheckedRun

_PREFIXING_TOOLS = ("semgrep", "opengrep")


def renamed_rules(earlier: Iterable[str], checked: CheckedRun) -> dict[str, str]:
    """The new id of each earlier rule that the run lacks, if just one of its rules ends in the same name."""
    if not checked.run.tool.name.lower().startswith(_PREFIXING_TOOLS):
        return {}
    used = {rule.id for rule in checked.run.rules} | {finding.identity.rule for finding in checked.findings}
    by_name = defaultdict(list)
    for rule in used:
        by_name[_name(rule)].append(rule)
    return {rule: new[0] for rule in set(earlier) - used if len(new := by_name[_name(rule)]) == 1}


def _name(rule: str) -> str:
    return rule.rpartition(".")[2]
