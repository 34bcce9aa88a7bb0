"""A stored answer is given again only while its sender still has the rights with which they got it."""

from django.contrib.auth.models import User
from django.db.models import Q
from django.http import HttpRequest

from findings.access import LARGEST_ID, access_project, authorize, role_subquery
from findings.models import Project
from findings.projects.actions.tokens import use_token
from findings.vocabulary import MemberRole
from reviewapp.api.auth import bearer_token
from reviewapp.http import is_api


def roles_held(request: HttpRequest) -> dict[str, MemberRole]:
    """By slug: in the route's project, or for a route across projects in each of the person's."""
    user, match = request.user, request.resolver_match
    if not isinstance(user, User) or match is None or request.path.startswith(("/api/", "/accounts/")):
        return {}
    projects = Project.objects.annotate(role=role_subquery(user, "pk"))
    if "slug" in match.kwargs:
        projects = projects.filter(slug=match.kwargs["slug"])
    elif "finding_id" in match.kwargs:
        projects = projects.filter(findings=min(match.kwargs["finding_id"], LARGEST_ID))
    own = projects.filter(Q() if user.is_superuser else Q(role__isnull=False))
    return {project.slug: authorize(user, project, project.role).role for project in own}


def require_rights(request: HttpRequest, roles: dict[str, MemberRole]) -> None:
    if is_api(request):
        use_token(bearer_token(request))
    for slug, role in roles.items():
        assert isinstance(request.user, User)  # The person is part of the post's fingerprint.
        access_project(request.user, slug, role)
