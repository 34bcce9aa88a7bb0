"""Nuclei's JSON lines, or the array that `-json-export` writes."""

import re
from functools import partial

from msgspec.structs import replace

from verifier.cve_ids import find_cve_ids
from verifier.readers import loose
from verifier.readers.account import Harmless
from verifier.readers.document import Document
from verifier.readers.scanners.filing import (
    Item,
    ScanFiling,
    cited,
    dig,
    paragraphs,
    records,
)
from verifier.report import Discovery, Endpoint, Rule, Run, Secret, Tool

FORMAT = "Nuclei JSON lines"

_SECRET_TAGS = re.compile(r"\b(?:tokens?|keys?|secrets?|credentials?)\b")


def read(documents: list[Document]) -> list[Run]:
    return [_read(document) for document in documents]


def _read(document: Document) -> Run:
    filing = ScanFiling(document.name)
    filing.read_each(records(document), partial(_result, filing), "line")
    return filing.finish(Tool("Nuclei"), FORMAT)


def _result(filing: ScanFiling, item: Item) -> None:
    info, rule = loose.mapping(item.get("info")), loose.line(loose.first(item, "template-id", "templateID"))
    address = loose.text(loose.first(item, "matched-at", "matched", "url", "host"))
    address = re.sub(r"^/(?=https?://)", "", address)  # As its JavaScript templates write it.
    if error := loose.text(item.get("error")):
        filing.error(f"{rule}: {error}")
    if item.get("matcher-status") is False:  # With `-matcher-status`, it lists what it tried in vain.
        filing.targets.append(address)
        filing.leave_out(f"{rule}, which did not match", Harmless.NO_FINDING)
        return
    matcher = loose.line(loose.first(item, "matcher-name", "matcher_name", "extractor-name"))
    extracted = loose.texts(loose.first(item, "extracted-results", "extracted_results"))
    title, request = loose.line(info.get("name")) or rule, loose.text(item.get("request"))
    claim = Discovery(
        id="",
        title=f"{title}: {matcher}" if matcher else title,
        rule=filing.describe(
            Rule(rule, title, "\n".join(loose.texts(info.get("reference"))), loose.text(item.get("template-url")))
        ),
        claim=paragraphs(info.get("description"), impact=info.get("impact"), fix=info.get("remediation")),
        severity=filing.severity(info.get("severity"), cvss=dig(info, "classification", "cvss-score")),
        cwe=loose.cwes(dig(info, "classification", "cwe-id")),
    )
    if item.get("type") == "file":
        _in_a_file(filing, item, claim, address, extracted)
        return
    method = re.match(r"([A-Z]+) \S+ HTTP/", request)
    endpoint = Endpoint(
        address=address,
        method=method[1] if method else "",
        parameter=loose.line(item.get("fuzzing_parameter")),
        check=matcher,
        observed="\n".join(extracted),
        request=request,
        reply=loose.text(item.get("response")),
        # What such a template extracts is the credential that it found.
        credentials=extracted if _SECRET_TAGS.search(" ".join(loose.texts(info.get("tags")))) else (),
    )
    filing.add_endpoint(
        claim, endpoint, find_cve_ids(" ".join((rule, *loose.texts(dig(info, "classification", "cve-id")))))
    )


def _in_a_file(filing: ScanFiling, item: Item, claim: Discovery, path: str, extracted: tuple[str, ...]) -> None:
    line = next(iter(loose.sequence(item.get("matched-line"))), None)
    if not (extracted and _SECRET_TAGS.search(" ".join(loose.texts(dig(item, "info", "tags"))))):
        filing.add(replace(claim, exhibits=cited(path, loose.lines(line))))
        return
    for value in extracted:
        secret = Secret(path=loose.path(path), line=loose.integer(line), values=(value,))
        filing.add_secret(secret, claim.rule, claim.title, claim.severity)
