"""What a person types into a form. Each text holds a word that stands nowhere else, so that it can be traced."""

from datetime import timedelta

from django.utils import timezone
from hypothesis import strategies as st

from tests.guarantees.codebase import SECRET
from tests.support.desk import VECTOR

VECTORS = [VECTOR, "CVSS:3.1/AV:N/AC:L/PR:L/UI:N/S:U/C:L/I:N/A:N"]
TEXTS = {"reason", "text", "assertion", "notes", "environment", "not_checked", "summary", "steps", "proof", "fix"}


def day(days_ahead):
    return str(timezone.localdate() + timedelta(days=days_ahead))


def fill_in(form, draw, number):
    """Returns the traceable words that it typed, by field."""
    choices = {
        "vector": VECTORS,
        "gate": ["proof", "reachability"],
        "severity": ["low", "info"],
        "kind": ["needs_runtime_test", "needs_context"],
        "assignee": ["tester", "colleague", ""],
        "owner": ["colleague", ""],
        "outcome": ["upheld", "dismissed"]
        if form.action == "resolve"
        else ["reproduced", "control_held", "inconclusive"],
        "evidence_class": ["independent"],
        "cve": [f"CVE-2026-{10000 + number}", form.values.get("cve")],
        "until": [day(3)],
        "embargo_until": ["", day(3)],
    }
    if form.action == "mutes":
        choices["rule"] = ["R0"]
    words = {name: f"word{number}{name.replace('_', '')}" for name in form.values if name in TEXTS}
    leak = draw(st.sampled_from(["", "", f" {SECRET}"]), "leak") if words else ""
    form.values |= {name: word + leak for name, word in words.items()}
    form.values |= {name: "Accepted." for name in form.values if name.startswith("waive_")}
    form.values |= {name: draw(st.sampled_from(each), name) for name, each in choices.items() if name in form.values}
    return words
