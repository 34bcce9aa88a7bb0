"""Which severity the owners have set for a finding's tool and rule. `Finding.owner_severity` holds a copy."""

from findings.models import SeveritySetting


class OwnerSeverities:
    def __init__(self, project_id: int) -> None:
        rows = SeveritySetting.objects.filter(project=project_id).select_related("by").order_by("id")
        latest = {(each.tool, each.rule): each for each in rows}
        self.version = max((each.pk for each in latest.values()), default=0)
        self.in_force = {key: latest[key] for key in sorted(latest) if latest[key].severity}

    def of(self, tool: str, rule: str) -> str:
        """Empty if no setting applies."""
        setting = self.in_force.get((tool, rule)) or self.in_force.get((tool, ""))
        return setting.severity if setting else ""


def owner_severity_sql(project: str, tool: str, rule: str) -> str:
    """`OwnerSeverities.of`, for three SQL expressions. The audit holds the two together."""
    latest = f"""(
        SELECT nullif(severity, '') FROM findings_severitysetting AS setting
        WHERE setting.project_id = {project} AND setting.tool = {tool} AND setting.rule = {{}} ORDER BY id DESC LIMIT 1
    )"""
    return "coalesce({}, {}, '')".format(latest.format(rule), latest.format("''"))
