"""A project's instructions to models."""

from msgspec.structs import replace

from findings.models import Project
from verifier.review.options import Options, ReviewPolicy


def policy_of(project: Project) -> ReviewPolicy:
    """The latest, as a pass is given it."""
    latest = project.policies.order_by("-version").first()
    return ReviewPolicy(latest.text, f"policy/{latest.version}") if latest else ReviewPolicy()


def with_project_policy(project: Project, options: Options) -> Options:
    """With what the project sets for every pass, whoever starts it."""
    return replace(options, policy=policy_of(project))
