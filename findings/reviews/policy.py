from findings.models import Project
from verifier.review.options import Policy


def policy_of(project: Project) -> Policy:
    """The latest, as a pass is given it."""
    latest = project.policies.order_by("-version").first()
    return Policy(latest.text, f"policy/{latest.version}") if latest else Policy()
