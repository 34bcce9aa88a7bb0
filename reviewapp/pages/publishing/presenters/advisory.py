"""An advisory as `publishing/advisory.html` shows it: to its approver, to members, to the public and in a report."""

from typing import Any

from findings.publishing.exports import sentences
from findings.publishing.exports.entries import ExportEntry
from reviewapp.pages.evidence.presenters import highlighted_excerpt


def advisory_context(entry: ExportEntry) -> dict[str, Any]:
    advisory = entry.advisory
    return {
        "entry": entry,
        "advisory": advisory,
        "notices": sentences.notices(entry),
        "confirmation": sentences.confirmation(advisory),
        "facts": sentences.facts(entry),
        "exhibits": [
            (each.exhibit, highlighted_excerpt(each.exhibit), sentences.exhibit_status(each)) for each in entry.exhibits
        ],
        "results": [sentences.result(note) for note in advisory.results],
        "verdict": sentences.verdict(advisory),
        "not_checked": sentences.not_checked(advisory),
        "disclosure": sentences.disclosure(entry),
        "signatures": sentences.signatures(entry),
    }
