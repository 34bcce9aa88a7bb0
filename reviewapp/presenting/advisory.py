"""An advisory as `publications/advisory.html` shows it: to its approver, to members, to the public and in a report."""

from typing import Any

from findings.exports import passages
from findings.exports.entries import Entry
from reviewapp.pages.evidence.presenters import code_of


def sheet(entry: Entry) -> dict[str, Any]:
    advisory = entry.advisory
    return {
        "entry": entry,
        "advisory": advisory,
        "notices": passages.notices(entry),
        "confirmation": passages.confirmation(advisory),
        "facts": passages.facts(entry),
        "exhibits": [(each.exhibit, code_of(each.exhibit), passages.standing(each)) for each in entry.exhibits],
        "results": [passages.result(note) for note in advisory.results],
        "verdict": passages.verdict(advisory),
        "not_checked": passages.not_checked(advisory),
        "disclosure": passages.disclosure(entry),
        "signatures": passages.signatures(entry),
    }
