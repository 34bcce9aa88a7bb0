"""ZAP's traditional reports, as JSON or XML. The `-plus` ones hold each request and reply."""

from functools import partial

from verifier.readers import loose
from verifier.readers.document import Document
from verifier.readers.scanners.filing import (
    Item,
    ScanFiling,
    paragraphs,
    without_html,
)
from verifier.readers.xml_values import root_name, xml_value
from verifier.report import Discovery, Endpoint, Rule, Run, Tool

FORMAT = "ZAP report"

_RISKS = {"0": "info", "1": "low", "2": "medium", "3": "high"}
_CONFIDENCES = {"1": "low", "2": "medium", "3": "high", "4": "high"}
_FALSE_POSITIVE = "0"


def read(documents: list[Document]) -> list[Run]:
    return [_read(document) for document in documents]


def _read(document: Document) -> Run:
    filing = ScanFiling(document.name)
    report = xml_value(document) if root_name(document) else loose.mapping(document.value)
    if not (sites := loose.mappings(report.get("site"))):
        filing.unfinished("it names no site that was scanned")
    for site in sites:
        alerts = site.get("alerts")
        listed = loose.sequence((alerts.get("alertitem") if type(alerts) is dict else alerts) or None)
        filing.read_each(listed, partial(_alert, filing, loose.text(site.get("@name"))), "alert")
    return filing.finish(Tool("ZAP", loose.name(report.get("@version"))), FORMAT, loose.moment(report.get("created")))


def _alert(filing: ScanFiling, site: str, item: Item) -> None:
    title, confidence = loose.line(loose.first(item, "name", "alert")), loose.text(item.get("confidence"))
    rule = loose.line(loose.first(item, "alertRef", "pluginid"))
    filing.describe(Rule(rule, title, without_html(item.get("reference"))))
    instances = item.get("instances")
    listed = loose.mappings(instances.get("instance") if type(instances) is dict else instances)
    for each in listed or [item]:  # Before 2.5, an alert was its one instance.
        claim = Discovery(
            id="",
            title=title,
            rule=rule,
            claim=paragraphs(
                without_html(item.get("desc")),
                details=without_html(each.get("otherinfo") if "otherinfo" in each else item.get("otherinfo")),
                fix=without_html(item.get("solution")),
            ),
            severity=filing.severity(_RISKS.get(loose.text(item.get("riskcode")), item.get("riskcode"))),
            confidence=loose.confidence(_CONFIDENCES.get(confidence)),
            cwe=tuple(filter(None, loose.cwes(item.get("cweid")))),
            suppressed=confidence == _FALSE_POSITIVE,
        )
        endpoint = Endpoint(
            address=loose.text(each.get("uri")) or site,
            method=loose.line(each.get("method")),
            parameter=loose.line(each.get("param")),
            check="" if "alertRef" in item else title,  # One plugin raises several alerts.
            attack=loose.text(each.get("attack")),
            observed=loose.text(each.get("evidence")),
            request=_message(each, "request"),
            reply=_message(each, "response"),
        )
        filing.add_endpoint(claim, endpoint)


def _message(instance: Item, side: str) -> str:
    parts = (loose.text(loose.first(instance, f"{side}-{part}", side + part)) for part in ("header", "body"))
    return "\n\n".join(parts)
