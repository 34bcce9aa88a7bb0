from dataclasses import replace
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from findings.access import access_project, members
from findings.queries.choices import filter_choices
from findings.queries.groups import FIELDS, grouped
from findings.queries.queue import Filter, matching, page, tab_counts
from findings.vocabulary import MemberRole
from reviewapp.forms.queue import query_of, read_cursor, read_filter
from reviewapp.http import Request
from reviewapp.presenting.case import GATES
from verifier.vocabulary import Grade, Presence, Severity, Verdict


def queue(request: Request, slug: str) -> HttpResponse:
    access = access_project(request.user, slug)
    project, wanted = access.project, read_filter(request.GET)
    findings = matching([project.pk], wanted)
    group = request.GET.get("group", "") if request.GET.get("group") in FIELDS else ""
    context: dict[str, Any] = {"access": access, "wanted": wanted, "group": group, "query": query_of(wanted)}
    if group:
        folded = grouped(findings, group)
        context["folded"] = folded
        context["groups"] = [(each, query_of(wanted, **{FIELDS[group]: each.value})) for each in folded.groups]
    else:
        listed = page(findings, read_cursor(request.GET.get("after", "")))
        context |= {"rows": listed.rows, "more": query_of(wanted, after=str(listed.next)) if listed.next else ""}
        if request.htmx.target == "more":
            return render(request, "queue/rows.html", context)
    counts = tab_counts([project.pk], wanted)
    filtered = replace(wanted, state=Filter().state) != Filter()
    if not filtered and not any(counts.values()) and not project.findings.exists():
        return render(request, "queue/empty.html", {"access": access, "run": project.runs.order_by("-id").first()})
    context |= {
        "tabs": [(state, count, query_of(wanted, state=state, group=group)) for state, count in counts.items()],
        "every_state": query_of(wanted, state="all", group=group),
        "with_hidden": query_of(wanted, hidden=True),
        "filtered": filtered,
        "selects": _selects(wanted, filter_choices(project.pk)),
        "people": list(members(project, MemberRole.TESTER)),
        "gates": GATES,
        "severities": list(reversed(Severity)),
    }
    return render(request, "queue/queue.html", context)


def _selects(wanted: Filter, found: dict[str, list[str]]) -> list[tuple[str, str, list[tuple[str, str]]]]:
    """Each with its name, its current value and its options."""
    options: dict[str, list[tuple[str, str]]] = {
        "severity": Severity.choices()[::-1],
        "evidence": Grade.choices(),
        "verdict": [*Verdict.choices(), ("none", "No verdict")],
        "presence": Presence.choices(),
    }
    for name, values in found.items():
        options[name] = [(value, value) for value in sorted({*values, getattr(wanted, name)} - {""})]
    return [(name, getattr(wanted, name), offered) for name, offered in options.items() if offered]


urlpatterns = [path("p/<slug:slug>/", queue, name="queue")]
