"""Severity by rubric: a CVSS 3.1 or 4.0 vector, pasted or built from plain questions."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from cvss import CVSS3, CVSS4
from cvss.exceptions import CVSSError

from findings.errors import Refused
from verifier.text import one_line, shorten
from verifier.vocabulary import Severity


class AdjustedScore(NamedTuple):
    name: str  # The standard's own: temporal or environmental in 3.1, and CVSS-BT, CVSS-BE or CVSS-BTE in 4.0.
    score: float


class CvssScore(NamedTuple):
    """The base score sets the severity. Other metrics describe one day or one installation, and score beside it."""

    vector: str
    score: float
    severity: Severity
    base_vector: str
    adjusted: tuple[AdjustedScore, ...]

    @property
    def other_scores(self) -> str:
        return ", ".join(f"{each.name} score {each.score}" for each in self.adjusted)

    def __str__(self) -> str:
        if self.adjusted:
            return f"base score {self.score}, {self.other_scores} ({self.vector})"
        return f"{self.score} ({self.vector})"


class RubricQuestion(NamedTuple):
    metric: str
    text: str
    answers: dict[str, str]


def _impact_question(metric: str, text: str) -> RubricQuestion:
    return RubricQuestion(metric, text, {"N": "Nothing", "L": "Some", "H": "All, or what matters"})


_ATTACK_VECTOR = RubricQuestion(
    "AV",
    "From where can it be attacked?",
    {"N": "Any network", "A": "The same local network", "L": "On the machine", "P": "With the device in hand"},
)
_PRIVILEGES_REQUIRED = RubricQuestion(
    "PR", "What account does it take?", {"N": "None", "L": "An ordinary one", "H": "An administrator's"}
)

QUESTIONS: dict[str, tuple[RubricQuestion, ...]] = {
    "3.1": (
        _ATTACK_VECTOR,
        RubricQuestion("AC", "Does it work every time?", {"L": "Yes", "H": "Only with luck or preparation"}),
        _PRIVILEGES_REQUIRED,
        RubricQuestion("UI", "Must a victim do something?", {"N": "No", "R": "Yes"}),
        RubricQuestion("S", "Does the harm reach other systems?", {"U": "No", "C": "Yes"}),
        _impact_question("C", "What can be read?"),
        _impact_question("I", "What can be changed?"),
        _impact_question("A", "What can be shut down?"),
    ),
    "4.0": (
        _ATTACK_VECTOR,
        RubricQuestion("AC", "Must a defence be beaten first?", {"L": "No", "H": "Yes"}),
        RubricQuestion("AT", "Does it need a special set-up or timing?", {"N": "No", "P": "Yes"}),
        _PRIVILEGES_REQUIRED,
        RubricQuestion(
            "UI", "Must a victim do something?", {"N": "No", "P": "Something routine", "A": "Something unusual"}
        ),
        _impact_question("VC", "What can be read here?"),
        _impact_question("VI", "What can be changed here?"),
        _impact_question("VA", "What can be shut down here?"),
        _impact_question("SC", "What can be read in other systems?"),
        _impact_question("SI", "What can be changed in other systems?"),
        _impact_question("SA", "What can be shut down in other systems?"),
    ),
}


@lru_cache(maxsize=1024)
def score_of(vector: str) -> CvssScore:
    """A vector is read in any letter case, and with the brackets that calculators put around it."""
    tidy = "".join(vector.split()).strip("()").upper()
    tidy = tidy.replace("U:RED", "U:Red").replace("U:AMBER", "U:Amber").replace("U:GREEN", "U:Green")
    tidy = tidy.replace("U:CLEAR", "U:Clear")
    if not tidy.startswith(("CVSS:3.1/", "CVSS:4.0/")):
        raise Refused(f"“{shorten(one_line(vector), 60)}” is no vector: one begins with CVSS:3.1/ or CVSS:4.0/.")
    try:
        parsed = CVSS3(tidy) if tidy.startswith("CVSS:3") else CVSS4(tidy)
    except CVSSError as error:
        raise Refused(f"The vector cannot be read. {shorten(one_line(str(error)), 200)}.") from error
    prefix, *parts = (clean := parsed.clean_vector()).split("/")
    given = dict(part.split(":") for part in parts)
    base_vector = vector_from(prefix.removeprefix("CVSS:"), given)
    base = float(type(parsed)(base_vector).base_score)  # The library's 4.0 "base score" counts every metric.
    return CvssScore(clean, base, Severity.of_score(base), base_vector, _adjusted(parsed, set(given)))


def _adjusted(parsed: CVSS3 | CVSS4, metrics: set[str]) -> tuple[AdjustedScore, ...]:
    temporal = bool(metrics & {"E", "RL", "RC"})
    environmental = any(each in ("CR", "IR", "AR") or each.startswith("M") for each in metrics)
    if isinstance(parsed, CVSS4):
        name = "CVSS-B" + "T" * temporal + "E" * environmental
        return (AdjustedScore(name, float(parsed.base_score)),) if temporal or environmental else ()
    scores = (
        ("temporal", temporal, parsed.temporal_score),
        ("environmental", environmental, parsed.environmental_score),
    )
    return tuple(AdjustedScore(name, float(score)) for name, applies, score in scores if applies)


def vector_from(version: str, answers: Mapping[str, str]) -> str:
    """`answers` is by metric. Empty if no question was answered."""
    questions = QUESTIONS[version]
    unanswered = [question.text for question in questions if answers.get(question.metric) not in question.answers]
    if len(unanswered) == len(questions):
        return ""
    if unanswered:
        raise Refused(f"The rubric still asks: {' '.join(unanswered[:3])}")
    return f"CVSS:{version}/" + "/".join(f"{question.metric}:{answers[question.metric]}" for question in questions)
