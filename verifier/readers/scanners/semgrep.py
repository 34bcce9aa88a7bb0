"""Semgrep's and Opengrep's JSON."""

from functools import partial

from msgspec.structs import replace

from verifier.json_value import Json
from verifier.readers import loose
from verifier.readers.document import Document, items_of
from verifier.readers.loose import BadResult
from verifier.readers.scanners.filing import (
    Item,
    ScanFiling,
    dig,
    paragraphs,
)
from verifier.report import Columns, Discovery, Examined, Exhibit, Gap, Rule, Run, Tool
from verifier.vocabulary import GapKind, Role

FORMAT = "Semgrep JSON"

_WITHHELD = "requires login"  # In place of the lines and the fingerprint, for whoever has no account.


def read(documents: list[Document]) -> list[Run]:
    return [_read(document) for document in documents]


def _read(document: Document) -> Run:
    filing = ScanFiling(document.name)
    if (results := items_of(document.fields.get("results"))) is None:
        filing.unfinished("it holds no list of results")
    filing.read_each(results, partial(_result, filing))
    for error in loose.mappings(document.get("errors")):
        if loose.token(error.get("level")) != "info":
            filing.error(
                loose.text(loose.first(error, "message", "long_msg", "short_msg")) or "no text",
                loose.path(error.get("path")),
            )
    paths = loose.mapping(document.get("paths"))
    for each in loose.mappings(paths.get("skipped")):
        filing.gaps.append(Gap(loose.path(each.get("path")), GapKind.EXCLUDED, loose.line(each.get("reason"))))
    files = tuple(Examined(loose.path(each)) for each in loose.texts(paths.get("scanned")))
    if "scanned" in paths and not files:
        filing.unfinished("the tool read no file")
    run = filing.finish(Tool("Semgrep OSS", loose.name(document.get("version"))), FORMAT, files=files or None)
    return replace(
        run, rules_off=loose.texts([each.get("rule_id") for each in loose.mappings(document.get("skipped_rules"))])
    )


def _result(filing: ScanFiling, item: Item) -> None:
    extra, rule = loose.mapping(item.get("extra")), loose.line(item.get("check_id"))
    metadata, message = loose.mapping(extra.get("metadata")), loose.text(extra.get("message"))
    quote, fingerprint = (
        "" if extra.get(key) == _WITHHELD else loose.quote(extra.get(key)) for key in ("lines", "fingerprint")
    )
    if not (sink := _exhibit(item, Role.SINK, quote)):
        raise BadResult("names no file")
    trace = loose.mapping(extra.get("dataflow_trace"))
    steps = [_step(each.get("location"), Role.TRANSFORM) for each in loose.mappings(trace.get("intermediate_vars"))]
    flow = [_step(_first_place(trace.get("taint_source")), Role.ENTRYPOINT), *steps]
    url = loose.text(metadata.get("source"))
    filing.add(
        Discovery(
            id="",
            title=message.partition("\n")[0] or rule,
            rule=filing.describe(Rule(rule, help="\n".join(loose.texts(metadata.get("references"))), url=url)),
            claim=paragraphs(message, suggested_fix=extra.get("fix")),
            severity=filing.severity(extra.get("severity")),
            confidence=loose.confidence(metadata.get("confidence")),
            cwe=loose.cwes(metadata.get("cwe")),
            cve=loose.cve(metadata.get("cve")),
            exhibits=(sink, *dict.fromkeys(filter(None, flow))),
            suppressed=extra.get("is_ignored") is True,
            fingerprint=fingerprint,
        )
    )


def _exhibit(place: Item, role: Role, quote: str = "") -> Exhibit | None:
    lines, start = (
        loose.lines(dig(place, "start", "line"), dig(place, "end", "line")),
        loose.integer(dig(place, "start", "col")),
    )
    columns = Columns(start, loose.integer(dig(place, "end", "col"))) if lines and start else None
    return Exhibit(role, path, lines, quote, columns=columns) if (path := loose.path(place.get("path"))) else None


def _step(place: Json, role: Role) -> Exhibit | None:
    return _exhibit(loose.mapping(place), role)


def _first_place(trace: Json) -> Json:
    """A trace is nested lists, such as `["CliLoc", [place, text]]`."""
    if type(trace) is list:
        return next(filter(None, map(_first_place, trace)), None)
    return trace.get("location", trace) if type(trace) is dict else None
