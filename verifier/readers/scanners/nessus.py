"""A `.nessus` file. Its policy, which can hold credentials, is not read."""

from datetime import UTC, datetime
from functools import partial

from verifier.cve_ids import find_cve_ids
from verifier.readers import loose
from verifier.readers.account import Harmless
from verifier.readers.document import Document
from verifier.readers.scanners.filing import (
    Item,
    ScanFiling,
    dig,
    paragraphs,
)
from verifier.readers.xml_values import text_of, xml_value
from verifier.report import Discovery, Endpoint, Rule, Run, Tool
from verifier.subjects.endpoint import SIGNED_IN, host_address
from verifier.vocabulary import Severity

FORMAT = "Nessus XML"

_SEVERITIES = {str(severity.rank): severity.value for severity in Severity}


def read(documents: list[Document]) -> list[Run]:
    return [_read(document) for document in documents]


def _read(document: Document) -> Run:
    filing = ScanFiling(document.name)
    hosts = [
        host
        for each in loose.mappings(xml_value(document).get("Report"))
        for host in loose.mappings(each.get("ReportHost"))
    ]
    if not hosts:
        filing.unfinished("the scan reached no host")
    ends = []
    for host in hosts:
        name = loose.line(host.get("@name"))
        tags = {
            loose.text(each.get("@name")): text_of(each) for each in loose.mappings(dig(host, "HostProperties", "tag"))
        }
        items = loose.sequence(host.get("ReportItem"))
        if "HOST_START" in tags and "HOST_END" not in tags:
            filing.incomplete(f"the scan of {loose.name(name)} did not end")
        elif items:
            filing.targets += [name, name + SIGNED_IN] if tags.get("Credentialed_Scan") == "true" else [name]
        ends.append(loose.integer(tags.get("HOST_END_TIMESTAMP")) or 0)
        filing.read_each(items, partial(_item, filing, name), "item")
    return filing.finish(Tool("Nessus"), FORMAT, datetime.fromtimestamp(max(ends), UTC) if any(ends) else None)


def _item(filing: ScanFiling, host: str, item: Item) -> None:
    rule, check = loose.line(item.get("@pluginID")), loose.line(item.get("cm:compliance-check-name"))
    if item.get("cm:compliance-result") == "PASSED":
        filing.leave_out(f"the passed check {loose.name(check)}", Harmless.NO_FINDING)
        return
    title, port = loose.line(item.get("@pluginName") or item.get("plugin_name")), loose.text(item.get("@port"))
    stated = loose.text(item.get("@severity"))
    claim = Discovery(
        id="",
        title=check or title or f"Port {port} is open",
        rule=filing.describe(
            Rule(rule, title, paragraphs("" if check else item.get("description"), see_also=item.get("see_also")))
        ),
        claim=paragraphs(
            item.get("cm:compliance-info") or item.get("synopsis") or item.get("description"),
            fix=item.get("cm:compliance-solution") or (item.get("solution") if item.get("solution") != "n/a" else ""),
        ),
        severity=filing.severity(_SEVERITIES.get(stated, stated), item.get("risk_factor")),
        cwe=loose.cwes(item.get("cwe")),
    )
    protocol = loose.line(item.get("@protocol"))
    endpoint = Endpoint(
        address=host_address(host, "" if port in ("", "0") else f"{port}/{protocol}".rstrip("/")),
        check=check,
        signed_in=item.get("plugin_type") == "local",
        observed=loose.text(item.get("plugin_output") or item.get("cm:compliance-actual-value")),
    )
    filing.add_endpoint(claim, endpoint, find_cve_ids(" ".join(loose.texts(item.get("cve")))))
