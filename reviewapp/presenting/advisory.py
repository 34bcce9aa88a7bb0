from findings.advisory import Advisory
from findings.exhibits import Cited, load_excerpts, with_excerpts
from reviewapp.presenting.exhibits import Shown, shown


def advisory_exhibits(project_id: int, advisory: Advisory) -> list[Shown]:
    stored = [each.exhibit for each in advisory.exhibits]
    filled = with_excerpts(stored, load_excerpts(project_id, stored))
    return [
        shown(Cited("", exhibit, supplied=each.supplied))
        for each, exhibit in zip(advisory.exhibits, filled, strict=True)
    ]
