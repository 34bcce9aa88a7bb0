"""Reads what people decided in another product: a DefectDojo export, or GitHub's code scanning alerts."""

from verifier.errors import BadInput
from verifier.old_decisions import defectdojo, github
from verifier.old_decisions.values import DecisionFile
from verifier.readers import loose
from verifier.readers.document import Document, TruncatedJson


def read_decisions(document: Document) -> DecisionFile:
    if document.data.lstrip()[:1] not in (b"{", b"["):
        return defectdojo.read_sheet(document)
    try:
        value = document.value
    except TruncatedJson:
        raise
    except BadInput:
        if not (pages := document.as_one_list()):
            raise
        value = pages.value
    outer = [
        each for page in loose.sequence(value) for each in loose.mappings(page)
    ]  # `gh api --slurp` nests its pages.
    items = [each for page in outer for each in loose.mappings(page.get("results", page.get("findings", page)))]
    loose.check_count(document.name, len(items))
    if any("most_recent_instance" in each for each in items):
        return github.read_alerts(items)
    if any("title" in each and not defectdojo.FLAGS.keys().isdisjoint(each) for each in items):
        return defectdojo.read_findings(items, outer)
    raise BadInput(
        f"{document.name} holds no decisions. Pass DefectDojo's findings, as its CSV export or its API's JSON, "
        "or the JSON of GitHub's code scanning alerts."
    )
