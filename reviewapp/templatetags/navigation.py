from django import template
from django.http import HttpRequest
from django.urls import reverse

from findings.access import Access

register = template.Library()

# A section's name, and the route of its first page.
_SECTIONS = (
    ("Queue", "queue"),
    ("Approvals", "approvals"),
    ("Publications", "publications"),
    ("Runs", "runs"),
    ("Settings", "settings"),
)


@register.simple_tag
def sections(request: HttpRequest, access: Access) -> list[tuple[str, str, bool]]:
    """Each with its name, its address, and whether this page lies in it."""
    offered = [
        (name, reverse(route, args=[access.project.slug]))
        for name, route in _SECTIONS
        if route != "settings" or access.is_owner
    ]
    return [
        (name, url, request.path == url or (name != "Queue" and request.path.startswith(url))) for name, url in offered
    ]
