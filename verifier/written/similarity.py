"""How alike written reports are: by their words, their fixes, and the lines and functions that they cite."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from heapq import nlargest
from math import log, sqrt
from operator import itemgetter
from typing import NamedTuple

from verifier.exhibit_placement import PlacedExhibit
from verifier.report import Lines, Writing
from verifier.vocabulary import BlockKind
from verifier.written.blocks import prose_lines

_READ_CHARACTERS = 20_000
_KEPT_TERMS = 80  # Of each report, the weightiest.
_TITLE_WEIGHT = 3
_WORDS_WEIGHT, _FIX_WEIGHT = 0.7, 0.2
_PLACES_WEIGHT = 0.1  # Under half of the pairs that share lines are duplicates.
_SIMILAR_FIX = 0.5
_USUAL_LENGTH = 1500  # Characters of prose.
_NEIGHBOURS = 30
_LEAST_SCORE = 0.05
_SHOWN_WORDS = 5
_VARIETY = 0.15  # How much it counts against a report that one like it is listed already.
_LINK = re.compile(r"https?://\S+")
_WORD = re.compile(r"[^\W\d]\w{2,40}")
_PART = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])")
_ENDING = re.compile(r"(?<=\w{4})(?:ing|ed|es|s|e)$")
# A large batch shows by itself which words say nothing. A project's first few reports cannot.
_FILLER = """
    about above after all allow also and any are because been before being below but can could does each following for
    from has have hello here how however into its may more most must not only other our regards same see should since
    some such team than thank thanks that the their them then there these they this those through use used using was
    were what when where which while who will with without would you your
    attack attacker code concept critical description detail details exploit function high impact issue line low manual
    medium mitigation poc proof recommendation report reporter review risk security severity snippet subject summary
    tool vulnerability vulnerable
"""
_FILLER_TERMS = {_ENDING.sub("", word) for word in _FILLER.split()}


class CitedLines(NamedTuple):
    path: str
    lines: Lines
    function: str = ""


class ReportText(NamedTuple):
    id: int
    title: str
    text: str  # Its prose. Quoted code is the same in reports of different flaws.
    cited: Sequence[CitedLines] = ()
    fix: str = ""  # The lines that its patches add or remove.


class Neighbour(NamedTuple):
    id: int
    score: float  # From 0 to 1.


def report_text(key: int, title: str, claim: str, writing: Writing, exhibits: Sequence[PlacedExhibit]) -> ReportText:
    cited = [
        CitedLines(each.path, each.lines, each.feeds.function if each.feeds else "") for each in exhibits if each.lines
    ]
    lines = claim.split("\n")
    patches = (lines[each.lines.start : each.lines.end] for each in writing.blocks if each.kind is BlockKind.PATCH)
    fix = "\n".join(line for patch in patches for line in patch if line.startswith(("+", "-")))
    prose = _LINK.sub(" ", "\n".join(prose_lines(lines, writing.blocks)))
    return ReportText(key, title, prose[:_READ_CHARACTERS], cited, fix[:_READ_CHARACTERS])


@lru_cache(maxsize=50_000)
def _terms_of(word: str) -> tuple[str, ...]:
    """`mintBatch` also counts as "mint" and "batch"."""
    parts = _PART.findall(word)
    return tuple(_ENDING.sub("", each.lower()) for each in (word.strip("_"), *(parts if len(parts) > 1 else ())))


def _words(body: str, title: str = "") -> Counter[str]:
    terms = Counter[str]()
    for text, weight in ((title, _TITLE_WEIGHT), (body, 1)):
        for word, times in Counter(_WORD.findall(text)).items():
            for term in _terms_of(word):
                terms[term] += times * weight
    return Counter({term: times for term, times in terms.items() if term not in _FILLER_TERMS})


def _places(report: ReportText) -> Counter[str]:
    """A function by its name, and lines in stretches of five."""
    places = {f"{each.path} {each.function}" for each in report.cited if each.function}
    for path, lines, _ in report.cited:
        places.update(
            f"{path}:{stretch}" for stretch in range(lines.start // 5, min(lines.end // 5, lines.start // 5 + 40) + 1)
        )
    return Counter(places)


class _Vectors:
    """TF-IDF vectors of length 1, with an inverted index."""

    def __init__(self, counts: dict[int, Counter[str]]) -> None:
        spread = Counter(term for terms in counts.values() for term in terms)
        # With few reports every shared word is in most of them, and must still count.
        rarity = {term: log((len(counts) + 10) / number) for term, number in spread.items()}
        self.of: dict[int, dict[str, float]] = {}
        self._holders = defaultdict[str, list[tuple[int, float]]](list)
        for key, terms in counts.items():
            weights = {term: (1 + log(times)) * rarity[term] for term, times in terms.items()}
            length = sqrt(sum(weight * weight for weight in weights.values()))
            shared = ((term, weight / length) for term, weight in weights.items() if spread[term] > 1)
            self.of[key] = dict(nlargest(_KEPT_TERMS, shared, key=itemgetter(1)))
            for term, weight in self.of[key].items():
                self._holders[term].append((key, weight))

    def product(self, key: int, other: int) -> float:
        ours, theirs = self.of[key], self.of[other]
        return sum(ours[term] * theirs[term] for term in ours.keys() & theirs.keys())

    def add_scores(self, key: int, share: float, scores: defaultdict[int, float]) -> None:
        for term, weight in self.of[key].items():
            weight *= share
            for other, theirs in self._holders[term]:
                scores[other] += weight * theirs


class SimilarReports:
    def __init__(self, reports: Sequence[ReportText]) -> None:
        self.reports = {each.id: each for each in reports}
        self._words = _Vectors({each.id: _words(each.text, each.title) for each in reports})
        self._fixes = _Vectors({each.id: _words(each.fix) for each in reports})
        self._places = _Vectors({each.id: _places(each) for each in reports})
        self._neighbours: dict[int, list[Neighbour]] = {}

    def neighbours(self, key: int) -> list[Neighbour]:
        """The reports most like this one, best first."""
        if key not in self._neighbours:
            scores = defaultdict[int, float](float)
            self._words.add_scores(key, _WORDS_WEIGHT, scores)
            self._fixes.add_scores(key, _FIX_WEIGHT, scores)
            self._places.add_scores(key, _PLACES_WEIGHT, scores)
            scores.pop(key, None)
            best = nlargest(_NEIGHBOURS, scores.items(), key=lambda each: (each[1], -each[0]))
            self._neighbours[key] = [Neighbour(*each) for each in best]
        return self._neighbours[key]

    def in_the_same_files(self, key: int) -> list[Neighbour]:
        """For a cluster, which is merged unread. Two short reports of different files can share most of their words."""
        own = {each.path for each in self.reports[key].cited}

        def shares_a_file(other: Neighbour) -> bool:
            theirs = {each.path for each in self.reports[other.id].cited}
            return not (own and theirs and own.isdisjoint(theirs))

        return list(filter(shares_a_file, self.neighbours(key)))

    def likeliest(self, key: int, number: int, among: Callable[[int], bool] = lambda other: True) -> list[int]:
        """Best first. Five copies of one report would hide a sixth that is the true duplicate."""
        left = {
            other: score * self._fullness(other)
            for other, score in self.neighbours(key)
            if score >= _LEAST_SCORE and among(other)
        }
        listed: list[int] = []
        echo = dict.fromkeys(left, 0.0)
        while left and len(listed) < number:
            listed.append(best := max(left, key=lambda other: left[other] - _VARIETY * echo[other]))
            del left[best]
            echo = {other: max(echo[other], self._words.product(other, best)) for other in left}
        return listed

    def _fullness(self, key: int) -> float:
        """Of two that are equally alike, the fuller report is the better one to merge into."""
        return 1 + 0.1 * log(len(self.reports[key].text) / _USUAL_LENGTH + 0.1)

    def reasons(self, key: int, other: int) -> list[str]:
        ours, theirs = self.reports[key], self.reports[other]
        pairs = [(a, b) for a in ours.cited for b in theirs.cited if a.path == b.path]
        reasons = []
        for a, b in [pair for pair in pairs if pair[0].lines.overlaps(pair[1].lines)][:1]:
            shared = Lines(max(a.lines.start, b.lines.start), min(a.lines.end, b.lines.end))
            reasons.append(f"The same lines, {a.path.rpartition('/')[2]}:{shared}")
        reasons += [f"The same function, {a.function}" for a, b in pairs if a.function and a.function == b.function][:1]
        reasons += ["A similar fix"] * (self._fixes.product(key, other) >= _SIMILAR_FIX)
        own, others = self._words.of[key], self._words.of[other]
        terms = sorted(own.keys() & others.keys(), key=lambda term: (-own[term] * others[term], term))
        spelled = {_terms_of(word)[0]: word for word in reversed(_WORD.findall(f"{ours.title} {ours.text}"))}
        if words := [spelled[term] for term in terms if term in spelled][:_SHOWN_WORDS]:
            reasons.append(f"Shared words: {', '.join(words)}")
        return reasons
