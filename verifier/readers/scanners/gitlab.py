"""GitLab's security reports: SAST, dependency and container scanning, secret detection, DAST and API fuzzing."""

import re

from msgspec.structs import replace

from verifier.cve_ids import find_cve_ids
from verifier.json_value import Json
from verifier.packages.names import ecosystem_of_manifest, image_name
from verifier.packages.upgrades import fixes_in
from verifier.readers import loose
from verifier.readers.document import Document, items_of, value_of
from verifier.readers.scanners.filing import (
    Item,
    ScanFiling,
    cited,
    dig,
    package,
    paragraphs,
)
from verifier.report import Discovery, Endpoint, Rule, Run, Secret, Tool

FORMAT = "GitLab security report"

_NO_ADVISORY = ("cwe", "owasp", "wasc")


def read(documents: list[Document]) -> list[Run]:
    return [_read(document) for document in documents]


def _read(document: Document) -> Run:
    filing, scan = ScanFiling(document.name), loose.mapping(document.get("scan"))
    managers = {
        loose.path(e.get("path")): e.get("package_manager") for e in loose.mappings(document.get("dependency_files"))
    }
    filing.manifests += managers
    filing.targets += [loose.text(each.get("url")) for each in loose.mappings(scan.get("scanned_resources"))]
    if (listed := items_of(document.fields.get("vulnerabilities"))) is None or scan.get("status") not in (
        None,
        "success",
    ):
        filing.unfinished("the scan did not finish successfully")
    for message in loose.mappings(scan.get("messages")):
        if message.get("level") == "fatal":
            filing.error(loose.text(message.get("value")))

    def vulnerability(item: Item) -> None:
        place, kind = loose.mapping(item.get("location")), loose.text(scan.get("type") or item.get("category"))
        if dig(place, "dependency", "package", "name"):
            _package(
                filing,
                item,
                place,
                managers.get(loose.path(place.get("file"))) or ecosystem_of_manifest(loose.path(place.get("file"))),
            )
        elif place.get("hostname"):
            _endpoint(filing, item, place)
        elif kind == "secret_detection":
            _secret(filing, item, place)
        else:
            lines = loose.lines(place.get("start_line"), place.get("end_line"))
            exhibits = cited(place.get("file"), lines, loose.quote(item.get("raw_source_code_extract")))
            filing.add(replace(_claim(filing, item), exhibits=exhibits, cve=next(iter(_cves(item)), "")))

    filing.read_each(listed, vulnerability, "vulnerability")
    # One pipeline has several analysers, and each one's silence says nothing of another's findings.
    first = loose.mapping(value_of(listed[0])) if listed else {}
    scanner = loose.mapping(scan.get("scanner") or first.get("scanner"))
    tool = Tool(f"GitLab {loose.name(scanner.get('name'))}".strip(), loose.name(scanner.get("version")))
    return filing.finish(tool, FORMAT, loose.moment(scan.get("end_time")))


def _ids(item: Item, *kinds: str) -> list[Item]:
    """Those of these kinds; with none given, all that name a rule or an advisory."""
    listed = loose.mappings(item.get("identifiers"))
    return [
        e
        for e in listed
        if (loose.token(e.get("type")) in kinds if kinds else loose.token(e.get("type")) not in _NO_ADVISORY)
    ]


def _cves(item: Item) -> list[str]:
    return find_cve_ids(" ".join(loose.text(each.get("value")) for each in _ids(item, "cve")))


def _rule(item: Item) -> Rule:
    primary = next(iter(_ids(item) or loose.mappings(item.get("identifiers"))), {})
    title = loose.line(loose.first(item, "name", "message"))
    return Rule(loose.line(primary.get("value")), title, url=loose.text(primary.get("url")))


def _claim(filing: ScanFiling, item: Item) -> Discovery:
    rule, told = _rule(item), loose.text(item.get("description"))
    named = next((loose.line(each.get("name")) for each in _ids(item)), "")
    return Discovery(
        id="",
        title=rule.name or named or told.partition("\n")[0],
        rule=filing.describe(rule),
        claim=paragraphs(told, fix=item.get("solution")),
        severity=filing.severity(item.get("severity")),
        confidence=loose.confidence(item.get("confidence")),
        cwe=loose.cwes([each.get("value") for each in _ids(item, "cwe")]),
        suppressed=any(
            each.get("type") == "flagged-as-likely-false-positive" for each in loose.mappings(item.get("flags"))
        ),
    )


def _package(filing: ScanFiling, item: Item, place: Item, manager: Json) -> None:
    image, solution = loose.line(place.get("image")), loose.line(item.get("solution"))
    fixed = re.match(
        r"Upgrade (?:\S+ )?(?:from \S+ )?to (?:versions? )?(v?\d\S*(?:,? v?\d\S*)*?)(?: or above)?\.?$", solution
    )
    filing.targets.append(image_name(image))
    found = replace(
        package(dig(place, "dependency", "package", "name"), dig(place, "dependency", "version"), manager),
        fixed=", ".join(fixes_in(fixed[1].replace(" ", ",").rstrip("."))) if fixed else "",
        advisories=tuple(loose.line(each.get("value")) for each in _ids(item)),
        path="" if image else loose.path(place.get("file")),
        within=image_name(image),
        image=image,
        vector=next((loose.text(each.get("vector")) for each in loose.mappings(item.get("cvss_vectors"))), ""),
    )
    filing.add_package(
        found,
        replace(_rule(item), help=loose.text(item.get("description"))),
        filing.severity(item.get("severity")),
        cwe=loose.cwes([each.get("value") for each in _ids(item, "cwe")]),
        advice="" if fixed else solution,
    )


def _secret(filing: ScanFiling, item: Item, place: Item) -> None:
    commit = loose.text(dig(place, "commit", "sha"))
    secret = Secret(
        path=loose.path(place.get("file")),
        line=loose.integer(place.get("start_line")),
        commits=(commit,) if commit.strip("0") else (),
        values=loose.texts(item.get("raw_source_code_extract")),
    )
    rule = _rule(item)
    filing.add_secret(secret, rule.id, rule.name, filing.severity(item.get("severity")), place.get("end_line"))


def _endpoint(filing: ScanFiling, item: Item, place: Item) -> None:
    request, reply = (loose.mapping(dig(item, "evidence", side)) for side in ("request", "response"))
    address = loose.text(place.get("hostname")).rstrip("/") + loose.text(place.get("path"))
    status = f"HTTP/1.1 {loose.text(reply.get('status_code'))} {loose.line(reply.get('reason_phrase'))}"
    endpoint = Endpoint(
        address=address,
        method=loose.line(place.get("method")),
        parameter=loose.line(place.get("param")),
        observed=loose.text(dig(item, "evidence", "summary")),
        request=_message(f"{loose.line(request.get('method'))} {loose.text(request.get('url'))} HTTP/1.1", request),
        reply=_message(status, reply),
    )
    filing.add_endpoint(_claim(filing, item), endpoint, _cves(item))


def _message(first_line: str, parts: Item) -> str:
    headers = (
        f"{loose.line(e.get('name'))}: {loose.line(e.get('value'))}" for e in loose.mappings(parts.get("headers"))
    )
    return "\n".join([first_line, *headers, "", loose.text(parts.get("body"))]) if parts else ""
