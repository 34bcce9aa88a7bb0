"""`slither --json`."""

import re
from functools import partial

from msgspec.structs import replace

from verifier.readers import loose
from verifier.readers.document import Document, fields_of, items_of
from verifier.readers.scanners.filing import (
    Item,
    ScanFiling,
    dig,
)
from verifier.report import Discovery, Exhibit, Rule, Run, Tool
from verifier.vocabulary import Role

FORMAT = "Slither JSON"

_WIKI = "https://github.com/crytic/slither/wiki/Detector-Documentation"


def read(documents: list[Document]) -> list[Run]:
    return [_read(document) for document in documents]


def _read(document: Document) -> Run:
    filing = ScanFiling(document.name)
    if document.get("success") is not True:
        last = loose.text(document.get("error")).rpartition("\n")[2]
        filing.unfinished(f"the analysis failed ({loose.name(last) or 'it says no more'})")
    detectors = (fields_of(document.fields.get("results")) or {}).get("detectors")
    filing.read_each(items_of(detectors), partial(_result, filing))
    return filing.finish(Tool("Slither"), FORMAT)


def _result(filing: ScanFiling, item: Item) -> None:
    """Its first element is mostly the whole function. The first statement that it names is what is at fault."""
    check, told = loose.line(item.get("check")), loose.text(item.get("description"))
    elements = [each for each in loose.mappings(item.get("elements")) if dig(each, "source_mapping", "lines")]
    sink = min(elements, key=lambda each: each.get("type") != "node", default=None)
    exhibits = [_exhibit(each, Role.SINK if each is sink else Role.CONTEXT) for each in elements]
    if sink and elements[0] is not sink and elements[0].get("type") == "function":
        exhibits[0] = replace(exhibits[0], role=Role.ENTRYPOINT)
    first = re.sub(r" \([^()\s]+#[\d-]+\)", "", told.partition("\n")[0]).rstrip(": ")  # Without its line numbers.
    filing.add(
        Discovery(
            id="",
            title=first or check,
            rule=filing.describe(Rule(check, url=loose.text(item.get("reference")) or _WIKI)),
            claim=told.replace("\n\t", "\n"),
            severity=filing.severity("info" if item.get("impact") == "Optimization" else item.get("impact")),
            confidence=loose.confidence(item.get("confidence")),
            exhibits=tuple(dict.fromkeys(each for each in exhibits if each.path)),
            fingerprint=loose.text(item.get("id")),
        )
    )


def _exhibit(element: Item, role: Role) -> Exhibit:
    place = loose.mapping(element.get("source_mapping"))
    numbers = loose.sequence(place.get("lines"))
    last = numbers[0] if element.get("type") in ("function", "contract") and role is not Role.SINK else numbers[-1]
    return Exhibit(
        role, loose.path(loose.first(place, "filename_relative", "filename_short")), loose.lines(numbers[0], last)
    )
