"""GitHub's Dependabot alerts, from its REST or its GraphQL API."""

from functools import partial

from msgspec.structs import replace

from verifier.readers import loose
from verifier.readers.account import Harmless
from verifier.readers.document import Document
from verifier.readers.scanners.filing import (
    Item,
    ScanFiling,
    dig,
    package,
    records,
)
from verifier.report import Rule, Run, Tool
from verifier.subjects.package import fixed_alert

FORMAT = "Dependabot alerts"

_TOOL = Tool("Dependabot", lists_fixes=True)  # A file can be one page of them, or filtered.


def read(documents: list[Document]) -> list[Run]:
    return [_read(document) for document in documents]


def _read(document: Document) -> Run:
    filing = ScanFiling(document.name)
    if "data" not in document.fields:
        filing.read_each(records(document), partial(_alert, filing), "alert")
        return filing.finish(_TOOL, FORMAT)
    for error in loose.mappings(document.get("errors")):
        filing.error(loose.text(error.get("message")))
    data = document.get("data")
    for repository in loose.mappings(dig(data, "repository") or dig(data, "search", "nodes")):
        alerts = loose.mapping(repository.get("vulnerabilityAlerts"))
        if dig(alerts, "pageInfo", "hasNextPage"):
            filing.incomplete("it is only one page of the alerts")
        nodes = alerts.get("nodes") or [each.get("node") for each in loose.mappings(alerts.get("edges"))]
        filing.read_each(loose.sequence(nodes), lambda node: _alert(filing, _as_rest(node)), "alert")
    return filing.finish(_TOOL, FORMAT)


def _as_rest(node: Item) -> Item:
    flaw = loose.mapping(node.get("securityVulnerability"))
    advisory = loose.mapping(flaw.get("advisory") or node.get("securityAdvisory"))
    cwes = [{"cwe_id": each.get("cweId")} for each in loose.mappings(dig(advisory, "cwes", "nodes"))]
    required = loose.text(node.get("vulnerableRequirements"))
    return {
        "state": node.get("state"),
        "version": required[1:] if required.startswith("=") else "",
        "dependency": {"package": flaw.get("package"), "manifest_path": node.get("vulnerableManifestPath")},
        "security_vulnerability": {
            "severity": flaw.get("severity"),
            "first_patched_version": flaw.get("firstPatchedVersion"),
        },
        "security_advisory": advisory
        | {"cwes": cwes, "cvss": {"vector_string": dig(advisory, "cvss", "vectorString")}},
    }


def _alert(filing: ScanFiling, item: Item) -> None:
    """The REST API states no installed version. That is taken from the manifest, if the source has it."""
    advisory, flaw, dependency = (
        loose.mapping(item.get(key)) for key in ("security_advisory", "security_vulnerability", "dependency")
    )
    state, path = loose.token(item.get("state")), loose.path(dependency.get("manifest_path"))
    repository = loose.line(dig(item, "repository", "full_name"))  # Only in an organisation's list.
    path = f"{repository}/{path}" if repository and path else path
    filing.manifests.append(path)
    ids = loose.texts(
        [
            advisory.get("ghsa_id"),
            advisory.get("cve_id"),
            *(e.get("value") for e in loose.mappings(advisory.get("identifiers"))),
        ]
    )
    if state == "fixed":
        filing.targets += (fixed_alert(path, loose.line(dig(dependency, "package", "name")), each) for each in ids)
        filing.leave_out(f"the fixed alert on {next(iter(ids), 'a package')}", Harmless.NO_FINDING)
        return
    found = replace(
        package(dig(dependency, "package", "name"), item.get("version"), dig(dependency, "package", "ecosystem")),
        fixed=loose.line(dig(flaw, "first_patched_version", "identifier")),
        advisories=ids,
        path=path,
        vector=loose.text(
            dig(advisory, "cvss_severities", "cvss_v3", "vector_string") or dig(advisory, "cvss", "vector_string")
        ),
    )
    rule = next(iter(ids), "")
    url = f"https://github.com/advisories/{rule}" if rule.startswith("GHSA") else ""
    filing.add_package(
        found,
        Rule(rule, loose.line(advisory.get("summary")), loose.text(advisory.get("description")), url),
        filing.severity(flaw.get("severity"), advisory.get("severity")),
        cwe=loose.cwes([each.get("cwe_id") for each in loose.mappings(advisory.get("cwes"))]),
        suppressed=state.endswith("dismissed"),
    )
