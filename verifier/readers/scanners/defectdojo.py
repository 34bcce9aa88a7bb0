"""DefectDojo's generic findings, as JSON. `proofdesk decisions` reads what people decided there."""

from functools import partial

from msgspec.structs import replace

from verifier.cve_ids import find_cve_ids
from verifier.json_value import Json
from verifier.readers import loose
from verifier.readers.account import Harmless
from verifier.readers.document import Document, items_of
from verifier.readers.scanners.filing import (
    Item,
    ScanFiling,
    cited,
    package,
    paragraphs,
)
from verifier.report import Component, Discovery, Endpoint, Rule, Run, Tool
from verifier.subjects.endpoint import host_address
from verifier.vocabulary import Role

FORMAT = "DefectDojo generic JSON"


def read(documents: list[Document]) -> list[Run]:
    return [_read(document) for document in documents]


def _read(document: Document) -> Run:
    filing = ScanFiling(document.name)
    filing.read_each(items_of(document.fields.get("findings")), partial(_finding, filing), "finding")
    name = loose.name(document.get("type")) or "DefectDojo"
    return filing.finish(Tool(name, loose.name(document.get("version"))), FORMAT)


def _finding(filing: ScanFiling, item: Item) -> None:
    if loose.flag(item.get("is_mitigated")):
        filing.leave_out(f"the mitigated finding {loose.name(item.get('title'))!r}", Harmless.NO_FINDING)
        return
    ids = (*loose.texts(item.get("cve")), *loose.texts(item.get("vulnerability_ids")))
    cves, name = find_cve_ids(" ".join(ids)), loose.line(item.get("component_name"))
    sections = {key: item.get(key) for key in ("impact", "steps_to_reproduce", "mitigation", "references")}
    entry = cited(item.get("sast_source_file_path"), loose.lines(item.get("sast_source_line")), role=Role.ENTRYPOINT)
    claim = Discovery(
        id=loose.name(item.get("unique_id_from_tool")),
        title=loose.line(item.get("title")),
        rule=loose.line(item.get("vuln_id_from_tool")),
        claim=paragraphs(item.get("description"), **sections),
        severity=filing.severity(item.get("severity"), cvss=item.get("cvssv3_score")),
        cwe=tuple(filter(None, loose.cwes([item.get("cwe"), *loose.sequence(item.get("cwes"))]))),
        fingerprint=loose.text(item.get("unique_id_from_tool")),
    )
    if name and ids:
        found = replace(
            package(name, item.get("component_version")),
            fixed=loose.line(item.get("fix_version")),
            advisories=ids,
            path=loose.path(item.get("file_path")),
            vector=loose.text(loose.first(item, "cvssv4", "cvssv3")),
        )
        filing.add_package(found, Rule(ids[0], claim.title, claim.claim), claim.severity, cwe=claim.cwe)
    elif item.get("endpoints") and not item.get("file_path"):
        for each in loose.sequence(item["endpoints"]):
            endpoint = Endpoint(
                address=_address(each), parameter=loose.line(item.get("param")), attack=loose.text(item.get("payload"))
            )
            filing.add_endpoint(claim, endpoint, cves)
    else:
        addresses = ", ".join(map(_address, loose.sequence(item.get("endpoints"))))
        filing.add(
            replace(
                claim,
                claim=paragraphs(claim.claim, endpoints=addresses),
                cve=next(iter(cves), ""),
                component=Component(name, version=loose.line(item.get("component_version"))) if name else None,
                exhibits=(*cited(item.get("file_path"), loose.lines(item.get("line"))), *entry),
            )
        )


def _address(endpoint: Json) -> str:
    if type(endpoint) is not dict:
        return loose.text(endpoint)
    scheme, host, port, path = (loose.text(endpoint.get(key)) for key in ("protocol", "host", "port", "path"))
    return (scheme and f"{scheme}://") + host_address(host, port) + (path and "/" + path.lstrip("/"))
