from msgspec.structs import replace

from findings.models import Project
from verifier.review.options import Options, Policy


def policy_of(project: Project) -> Policy:
    """The latest, as a pass is given it."""
    latest = project.policies.order_by("-version").first()
    return Policy(latest.text, f"policy/{latest.version}") if latest else Policy()


def under_project(project: Project, options: Options) -> Options:
    """With what the project sets for every pass, whoever starts it."""
    return replace(options, policy=policy_of(project))
