"""0.1.0 cut a long name of a tool or a scope with no hash. Runs that continue its series keep that name."""

from msgspec.structs import replace

from findings.models import Project
from verifier.checking import CheckedRun
from verifier.recognition.former_identity import former_name


def under_former_names(project: Project, checked: CheckedRun) -> CheckedRun:
    run = checked.run
    tool, scope = former_name(run.tool.name), former_name(run.scope)
    if (tool, scope) == (run.tool.name, run.scope) or not project.runs.filter(tool=tool, scope=scope).exists():
        return checked
    return replace(checked, run=replace(run, tool=replace(run.tool, name=tool), scope=scope))
