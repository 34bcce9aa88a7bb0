"""Runs for the scorecard's tests: claims on the numbered lines of one file."""

from findings.scorecard.actions.load_key import load_key
from findings.scorecard.compute import compute_scorecard
from findings.scorecard.sql_queries import ScorecardScope
from tests.support.desk import claim, exhibit, php
from verifier.scoring.keys import read_key

FILE = "app/many.php"


def on(line, cited=None, quote=None, **fields):
    sink = exhibit(f"$step_{line} = {line};" if quote is None else quote, cited or line, path=FILE)
    return claim(sink, **{"id": f"D{line}", "title": f"Flaw {line}"} | fields)


def report(desk, *claims, tool="tiny", model="", **fields):
    desk.write({FILE: php({}, 60)})
    return desk.scan(*claims, tool={"name": tool, "model": model}, **fields).runs[0]


def finding(desk, line, tool="tiny"):
    return desk.project.findings.get(title=f"Flaw {line}", tool=tool)


def verdicts(words, name="sceptic", model="claude-x"):
    """`words` gives each line's verdict, or all its fields."""
    said = [{"discovery": f"D{n}"} | (w if isinstance(w, dict) else {"verdict": w}) for n, w in words.items()]
    return {"verifier": {"name": name, "model": model}, "verdicts": said}


def key(desk, text):
    return load_key(desk.project, "key.csv", text.encode(), read_key("key.csv", text.encode()), by=None)


def card(desk):
    return compute_scorecard(ScorecardScope(desk.project.pk))


def fraction(rate):
    return rate.part.number, rate.whole.number


def numbers(counts):
    return {name: each.number for name, each in counts.items() if each.number}
