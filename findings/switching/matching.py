"""Finds the finding that another product's decision is about. A tie matches nothing."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from posixpath import basename
from typing import NamedTuple

from findings.models import Finding
from verifier.old_decisions.values import Decided
from verifier.packages.names import comparable_name
from verifier.subjects.endpoint import place_of
from verifier.vocabulary import Presence, SubjectName

_LOOKED_UP = {"line": "track__anchoring__line", "details": "track__anchoring__discovery__details"}


class _Candidate(NamedTuple):
    id: int
    merged_into: int | None
    subject: str
    tool: str
    rule: str
    title: str
    path: str
    component: str
    cve: str
    presence: str
    line: int | None
    details: dict[str, str] | None


class Match(NamedTuple):
    finding_id: int | None
    doubt: str = ""


class DecisionMatcher:
    def __init__(self, project_id: int, decisions: Sequence[Decided]) -> None:
        wanted = {key for each in decisions for key in _keys(each.path, each.package, each.title)}
        self._index = defaultdict[str, list[_Candidate]](list)
        findings = Finding.objects.filter(project=project_id, branch="").exclude(presence=Presence.SET_ASIDE)
        for row in findings.values_list(*(_LOOKED_UP.get(name, name) for name in _Candidate._fields)).iterator():
            each = _Candidate._make(row)
            for key in wanted.intersection(_keys(each.path, each.component, each.title)):
                self._index[key].append(each)

    def match(self, old: Decided) -> Match:
        near = {each.id: each for key in _keys(old.path, old.package, old.title) for each in self._index.get(key, ())}
        fitting = _narrowed(
            [each for each in near.values() if _fits(old, each)], lambda each: each.presence != Presence.GONE
        )
        fitting = _narrowed(fitting, lambda each: each.tool.lower() == old.tool.lower())
        fitting = _narrowed(fitting, lambda each: each.path == old.path)
        fitting = _narrowed(fitting, lambda each: not _doubt(old, each))
        fitting = _narrowed(fitting, lambda each: each.subject == SubjectName.SECRET and each.line == old.line)
        heads = sorted({each.merged_into or each.id for each in fitting})
        if len(heads) == 1:
            return Match(heads[0], _doubt(old, fitting[0]))
        named = ", ".join(f"#{each}" for each in heads[:5])
        return Match(
            None, f"It fits {len(heads):,} findings alike, such as {named}." if heads else "No finding fits it."
        )


def _keys(path: str, package: str, title: str) -> list[str]:
    named = {"file": basename(path), "package": package and comparable_name(package), "title": title.casefold()}
    return [f"{kind}:{name}" for kind, name in named.items() if name]


def _narrowed(candidates: list[_Candidate], keep: Callable[[_Candidate], bool]) -> list[_Candidate]:
    return list(filter(keep, candidates)) or candidates


def _same_file(one: str, other: str) -> bool:
    return bool(one and other) and (f"/{one}".endswith(f"/{other}") or f"/{other}".endswith(f"/{one}"))


def _fits(old: Decided, each: _Candidate) -> bool:
    details = each.details or {}
    if each.subject == SubjectName.PACKAGE and old.package:
        ids = {each.cve, each.rule, *details.get("advisories", ())} - {""}
        elsewhere = old.path and "within" not in details and each.path and not _same_file(old.path, each.path)
        named = comparable_name(old.package) == comparable_name(each.component)
        return named and not elsewhere and not ids.isdisjoint((old.rule, *old.advisories))
    # DefectDojo keeps Semgrep's rule as the title, and Bandit's after the test's name.
    names = {old.rule, old.rule.rpartition(":")[2], old.title} - {""}
    same_claim = each.rule in names or (old.title.casefold() == each.title.casefold() and not (old.rule and old.tool))
    if each.subject == SubjectName.ENDPOINT:
        other_cve = each.cve and old.advisories and each.cve not in old.advisories
        other_parameter = old.parameter and details.get("parameter", old.parameter) != old.parameter
        return same_claim and not (other_cve or other_parameter) and (not old.addresses or _at_its_address(old, each))
    return same_claim and (_same_file(old.path, each.path) or not (old.path or each.path))


def _at_its_address(old: Decided, each: _Candidate) -> bool:
    ours = place_of((each.details or {}).get("address", ""))
    return any(
        (theirs.host, theirs.port or ours.port) == (ours.host, ours.port)
        and (theirs.path == ours.path or not ours.scheme)
        for theirs in map(place_of, old.addresses)
    )


def _doubt(old: Decided, each: _Candidate) -> str:
    if each.subject == SubjectName.PACKAGE:
        return (
            ""
            if old.package and (_same_file(old.path, each.path) or not each.path)
            else "It names no manifest of this package."
        )
    if each.subject == SubjectName.ENDPOINT:
        return "" if old.addresses else "It names no address."
    if old.path != each.path and not old.path.startswith("/"):
        return f"It was decided in {old.path}."
    if old.line != each.line:
        return f"It was decided on line {old.line}." if old.line else "It names no line."
    return "It may be about an earlier secret on this line." if each.subject == SubjectName.SECRET else ""
