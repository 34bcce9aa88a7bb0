"""What a person types into a form. Each text holds a word that stands nowhere else, so that it can be traced."""

import re
from datetime import timedelta

from django.utils import timezone

from tests.guarantees.codebase import FILES, SECRETS
from tests.support.desk import VECTOR

TRACEABLE = re.compile(r"word\d+[a-z]+|CVE-2026-\d+")
VECTORS = [VECTOR, "CVSS:3.1/AV:N/AC:L/PR:L/UI:N/S:U/C:L/I:N/A:N"]
TEXTS = {"reason", "text", "assertion", "notes", "environment", "not_checked", "summary", "steps", "proof", "fix"}
TEXTS |= {"title", "credit", "hypothesis", "private_environment", "to", "contact"}
# Lists and radio buttons, of which any choice will do.
CHOSEN = {"gate", "severity", "kind", "assignee", "owner", "outcome", "role", "rights"}


def day(days_ahead):
    return str(timezone.localdate() + timedelta(days=days_ahead))


def fill_in(form, random, number, given):
    """`given` holds the values that the errand wants. None leaves a field as the page had it."""
    typed = {
        "vector": VECTORS,
        "evidence_class": ["independent", "author"],
        "cve": [*[f"CVE-2026-{10000 + number}"] * 2, form.values.get("cve")],
        "sent_on": [day(0), form.values.get("sent_on")],
        "fixed_in": [f"2.{number}", form.values.get("fixed_in")],
        "fix_version": ["", f"2.{number}"],
        "until": [day(2), day(5)],
        "embargo_until": ["", "", day(3)],
        "due": ["", day(1)],
        "system": ["Billing"],
        "days": [1, 1, 14],
        "paths": [*[form.values.get("paths")] * 4, "", "\n".join(FILES), "app/missing.py"],
    }
    if (elsewhere := form.element.xpath(".//button/@formaction")) and not form.element.xpath(
        ".//button[not(@formaction)]"
    ):
        form.press(random.choice(elsewhere))
    if form.offered("outcome"):  # It may be a button.
        form.values.setdefault("outcome", "")
    for name in [name for name in form.values if name not in given]:
        if name in TEXTS or (name.startswith("waive_") and random.random() < 0.9):
            form.words[name] = f"word{number}{name.replace('_', '')}"
            form.values[name] = form.words[name] + (f" {random.choice(SECRETS)}" if random.random() < 0.2 else "")
        elif name in typed:
            form.values[name] = random.choice(typed[name])
        elif name in CHOSEN or name.startswith("probe-"):
            form.values[name] = random.choice(form.offered(name))
    if form.route.url_name.endswith("-comment") and random.random() < 0.5:
        form.values["reason"] += f" @{random.choice(['tester', 'viewer', 'owner'])}"
    if form.route.url_name == "vendor-reply":
        form.values["step"] = random.choice(form.offered("step"))
    if "system" in form.values:
        form.values["owner"] = "Accounts"
    if form.values.get("outcome") == "control_held":
        form.values["allowed_got_through"] = "on"
    for name, value in given.items():
        if value is not None:
            form.values[name] = value(form) if callable(value) else value
