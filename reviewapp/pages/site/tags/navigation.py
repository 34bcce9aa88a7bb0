from django import template
from django.http import HttpRequest

from findings.access import ProjectAccess

register = template.Library()

_SECTIONS = (
    "unknowns",
    "tests",
    "approvals",
    "publications",
    "remediation",
    "coverage",
    "runs",
    "scorecard",
    "settings",
)


@register.simple_tag
def project_tabs(request: HttpRequest, access: ProjectAccess) -> list[tuple[str, str, bool]]:
    """Each with its name, its address, and whether this page lies in it."""
    queue = f"/p/{access.project.slug}/"
    offered = {"settings": access.is_owner, "remediation": access.project.remediates}
    return [("Queue", queue, request.path == queue)] + [
        (name.capitalize(), f"{queue}{name}/", request.path.startswith(f"{queue}{name}/"))
        for name in _SECTIONS
        if offered.get(name, True)
    ]
