"""Burp Scanner's XML report of issues."""

import base64
import re
from functools import partial

from verifier.errors import BadInput
from verifier.json_value import Json
from verifier.readers import loose
from verifier.readers.document import Document
from verifier.readers.scanners.filing import (
    Item,
    ScanFiling,
    dig,
    paragraphs,
    without_html,
)
from verifier.readers.xml_values import text_of, xml_value
from verifier.report import Discovery, Endpoint, Rule, Run, Tool
from verifier.text import storable
from verifier.vocabulary import Severity

FORMAT = "Burp XML"

_CONFIDENCES = {"Certain": "high", "Firm": "medium", "Tentative": "low"}
_FALSE_POSITIVE = "False positive"


def read(documents: list[Document]) -> list[Run]:
    return [_read(document) for document in documents]


def _read(document: Document) -> Run:
    filing, report = ScanFiling(document.name), xml_value(document)
    if "@burpVersion" not in report:
        raise BadInput(f"{document.name} is XML with a list of issues, but not Burp's: it has no burpVersion.")
    filing.read_each(loose.sequence(report.get("issue")), partial(_issue, filing), "issue")
    return filing.finish(Tool("Burp", loose.name(report["@burpVersion"])), FORMAT)


def _issue(filing: ScanFiling, item: Item) -> None:
    title, path, dismissed = (
        loose.line(item.get("name")),
        loose.text(item.get("path")),
        item.get("severity") == _FALSE_POSITIVE,
    )
    exchange = next(iter(loose.mappings(item.get("requestresponse"))), {})
    background = paragraphs(
        without_html(item.get("issueBackground")), fix=without_html(item.get("remediationBackground"))
    )
    details = "\n".join(f"- {each}" for each in loose.texts(dig(item, "issueDetailItems", "issueDetailItem")))
    claim = Discovery(
        id="",
        title=title,
        rule=loose.line(item.get("type")),
        claim=paragraphs(
            f"{without_html(item.get('issueDetail'))}\n\n{details}".strip() or background,
            fix=without_html(item.get("remediationDetail")),
        ),
        severity=Severity.INFO if dismissed else filing.severity(item.get("severity")),
        confidence=loose.confidence(_CONFIDENCES.get(loose.text(item.get("confidence")))),
        cwe=loose.cwes(item.get("vulnerabilityClassifications")),
        suppressed=dismissed,
    )
    where = re.search(r" \[(.+?)(?: (?:\w+ )?parameter| cookie)?\]$", loose.line(item.get("location")))
    endpoint = Endpoint(
        address=text_of(item.get("host")).rstrip("/") + path,
        method=loose.line(dig(exchange, "request", "@method")),
        parameter=where[1] if where else "",
        check=title,  # Every extension's issues have one type.
        request=_decoded(exchange.get("request")),
        reply=_decoded(exchange.get("response")),
    )
    filing.add_endpoint(claim, endpoint)
    filing.describe(Rule(claim.rule, help=background))


def _decoded(message: Json) -> str:
    if dig(message, "@base64") != "true":
        return text_of(message)
    try:
        return storable(base64.b64decode(text_of(message)).decode(errors="replace"))
    except ValueError:
        return "(The report's Base64 is damaged.)"
