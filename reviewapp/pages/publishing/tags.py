from django import template

from findings.models import Project

register = template.Library()


@register.filter
def has_publications(project: Project) -> bool:
    return project.publications.exists()
