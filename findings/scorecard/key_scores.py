"""Scores a project's findings against a key: all together, and each reviewer's alone."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django.utils.functional import cached_property
from msgspec.structs import replace

from findings.evidence.exhibits import exhibits_from_json
from findings.models import Run
from findings.models.scorecard import AnswerKey
from findings.scorecard.answer_coverage import AnswerCoverageIndex
from findings.scorecard.answer_keys import answers_of
from findings.scorecard.figures import KeyScores, ToolKeyScore, ToolVariant
from findings.scorecard.sql_queries import TOOL_COLUMNS, ScorecardScope, load_sql
from findings.vocabulary import RunOrigin
from verifier.paths import best_mapping
from verifier.scoring.answers import KeyAnswer, stem
from verifier.scoring.matching import Candidate, Sink, candidates_by_answer
from verifier.scoring.scores import MarkedAnswer, mark_answers, total_score
from verifier.text import count
from verifier.vocabulary import Role


class KeyScorer:
    """Five queries. A side of None means all reviewers together."""

    def __init__(self, key: AnswerKey, view: ScorecardScope) -> None:
        self.key, self._written = key, answers_of(key)
        self.history = list(key.overrules.select_related("by").order_by("id"))
        self._overrules = {(each.position, each.finding_id): each.matches for each in self.history}
        totals, near = view.select(
            load_sql("candidates"),
            stems=list({stem(answer.path) for answer in self._written}),
            overruled=[finding for _, finding in self._overrules],
        )[0]
        self._totals = {_tool_variant(row): row for row in totals}
        self._near = _grouped((_tool_variant(row), _candidate(row)) for row in near)
        runs = Run.objects.filter(project=view.project_id).exclude(origin=RunOrigin.ANALYST).select_related("source")
        runs = (runs if view.runs is None else runs.filter(pk__in=view.runs)).defer("warnings")
        self._runs = _grouped((ToolVariant(r.tool, r.model, r.prompt, str(r.pk) if view.runs else ""), r) for r in runs)
        self._reaches = AnswerCoverageIndex(view.project_id, self._runs[None])
        self._known = self._reaches.paths | {sink.path for each in self._near[None] for sink in each.sinks}
        self._mapping = best_mapping({answer.path for answer in self._written if not answer.by_name}, self._known)

    @cached_property
    def answers(self) -> list[KeyAnswer]:
        """With their paths as the source has them."""
        return [
            a if a.by_name or a.path in self._known else replace(a, path=self._mapping.apply(a.path))
            for a in self._written
        ]

    @property
    def sides(self) -> list[ToolVariant]:
        return sorted(side for side in self._runs if side)

    def candidates(self, side: ToolVariant | None) -> list[Candidate]:
        """One for each finding, with the sinks of all that were merged into it."""
        joined: dict[int, Candidate] = {}
        for each in self._near.get(side, ()):
            if other := joined.get(each.finding):
                cwe = other.cwe + each.cwe if other.cwe and each.cwe else ()
                each = each._replace(sinks=other.sinks + each.sinks, cwe=cwe)
            joined[each.finding] = each
        return list(joined.values())

    def near(self, position: int) -> list[tuple[int, bool]]:
        """The findings in an answer's file or overruled on it, each with whether it matches: matches first."""
        answer, candidates = self.answers[position], self.candidates(None)
        matching = {each.finding for each in candidates_by_answer(self.answers, candidates, self._overrules)[position]}
        listed = [
            (each.finding, each.finding in matching)
            for each in candidates
            if (position, each.finding) in self._overrules or any(answer.lies_in(sink.path) for sink in each.sinks)
        ]
        return sorted(listed, key=lambda each: not each[1])

    def marks(self, side: ToolVariant | None) -> list[MarkedAnswer]:
        reach = self._reaches.of(self._runs.get(side, ()), self.answers)
        return mark_answers(self.answers, self.candidates(side), lambda answer: reach[answer.path], self._overrules)

    def scored(self, side: ToolVariant | None) -> ToolKeyScore:
        totals, runs = self._totals.get(side, {}), self._runs.get(side, [])
        return ToolKeyScore(
            side=side,
            score=total_score(self.marks(side), standing=totals.get("standing", 0), reported=totals.get("reported", 0)),
            runs_after_key=sum(run.created_at > self.key.created_at for run in runs),
        )

    def scores(self) -> KeyScores:
        return KeyScores(
            id=self.key.pk,
            name=self.key.name,
            loaded_at=self.key.created_at,
            together=self.scored(None),
            sides=[self.scored(side) for side in self.sides],
            warnings=self._warnings(),
        )

    def _warnings(self) -> list[str]:
        """They name no path, as a token can read them."""
        known = self._known | {stem(path) for path in self._known}
        strays = sum(answer.path not in known for answer in self.answers)
        warnings = []
        if strays and any(run.source for run in self._runs[None]):
            warnings.append(f"The source has no file for {count(strays, 'answer')} of the key. Check the key's paths.")
        for side in self.sides:
            if self._reaches.read(self._runs[side], self.key.sha256):
                warnings.append(f"{side.name} lists the key's own file among those that it examined.")
        return warnings


def _grouped(pairs: Iterable[tuple[ToolVariant | None, Any]]) -> dict[ToolVariant | None, list[Any]]:
    groups = defaultdict[ToolVariant | None, list[Any]](list, {None: []})
    for side, value in pairs:
        groups[side].append(value)
        groups[None].append(value)
    return groups


def _tool_variant(row: dict[str, Any]) -> ToolVariant | None:
    return None if row["tool"] is None else ToolVariant(*(row[column] for column in TOOL_COLUMNS))


def _candidate(row: dict[str, Any]) -> Candidate:
    """A sink that anchoring refused points at nothing."""
    sinks = (each for each in exhibits_from_json(row["exhibits"]) if each.role is Role.SINK and not each.status.refused)
    placed = tuple(Sink(each.path, each.lines or each.claimed) for each in sinks)
    return Candidate(row["decided_id"], placed, tuple(row["cwe"]), row["gate"])
