"""Strix: vulnerabilities.json, and in a run's folder its record, its coverage and its SARIF."""

from msgspec.structs import replace

from verifier.json_value import Json
from verifier.packages.names import make_purl
from verifier.readers import loose, sarif
from verifier.readers.account import Harmless
from verifier.readers.document import Document
from verifier.readers.filing import Filing, prose, words
from verifier.readers.harnesses import any_finding_fits, findings_in, grouped
from verifier.report import Component, Discovery, Exhibit, Package, Run, Tool
from verifier.vocabulary import Role, RunStatus

FORMAT = "Strix"
OWN_FILES = (".state/", "*.md", "events.jsonl", "vulnerabilities/*.md")

_OWN_FIELDS = {"code_locations", "poc_script_code", "poc_description", "finding_class"}
_HANDLED_FIELDS = {
    *("id", "title", "severity", "timestamp", "confidence", "cwe", "code_locations", "assumptions"),
    *("agent_id", "agent_name", "finding_class", "fix_pr_body"),
}


def matches(document: Document) -> bool:
    return _is_list(document) or _is_record(document) or _is_coverage(document) or _is_sarif(document)


def _is_list(document: Document) -> bool:
    def fits(item: dict[str, Json]) -> bool:
        return bool(_OWN_FIELDS & item.keys()) or ("timestamp" in item and loose.text(item.get("id"))[:5] == "vuln-")

    return any_finding_fits(document, fits)


def _is_record(document: Document) -> bool:
    return {"run_id", "status", "targets_info"} <= document.fields.keys()


def _is_coverage(document: Document) -> bool:
    return {"machine_observed", "completeness"} <= document.fields.keys()


def _is_sarif(document: Document) -> bool:
    return [tool.name for tool in sarif.tools(document)] == [FORMAT]


def read(documents: list[Document]) -> list[Run]:
    return [run for own in grouped(documents, lambda document: document.folder).values() for run in _read_folder(own)]


def _read_folder(documents: list[Document]) -> list[Run]:
    lists = list(filter(_is_list, documents))
    logs = sarif.read([document for document in documents if _is_sarif(document)])
    filing = Filing(documents[0].name)
    for document in lists:
        filing.each(document.name, findings_in(document), _add_finding)
    for log in logs:  # It repeats the findings with less detail, and adds coverage.
        filing.unknowns += log.unknowns
        filing.gaps += log.gaps
        for discovery in log.discoveries:
            if lists:
                filing.leave_out(f"its SARIF's result {discovery.id}", Harmless.REPEAT)
            else:
                filing.add(discovery)
        if log.status is not RunStatus.COMPLETED:
            filing.unfinished("its SARIF does not show a whole scan")
    if documents == lists:  # Strix writes this file anew with each finding.
        filing.incomplete("it does not say whether the scan finished (the run's folder does)")
    ended = None
    for document in documents:
        filing.name = document.name
        if _is_coverage(document):
            _read_coverage(filing, document, asked=any(log.unknowns for log in logs))
        elif _is_record(document):
            ended = loose.moment(document.get("end_time"))
            if (status := loose.token(document.get("status"))) != "completed":
                filing.unfinished(f"the scan's status is {loose.name(status) or 'not stated'}")
    run = filing.run(Tool(FORMAT, rewords=True), FORMAT, scanned_at=ended)
    run = replace(run, warnings=(*run.warnings, *(warning for log in logs for warning in log.warnings)))
    return [replace(run, tool=logs[0].tool, branch=logs[0].branch) if logs else run]


def _add_finding(filing: Filing, item: dict[str, Json]) -> None:
    cwe, cve = loose.cwes(item.get("cwe")), loose.cve(item.get("cve"))
    places = [place for place in loose.mappings(item.get("code_locations")) if loose.path(place.get("file"))]
    filing.add(
        Discovery(
            id=loose.name(item.get("id")),
            title=loose.text(loose.first(item, "title", "description")),
            rule=f"CWE-{cwe[0]}" if cwe else cve,  # As in its SARIF, so that either file finds the other's findings.
            claim=prose(item, "description", _HANDLED_FIELDS),
            severity=filing.severity(item.get("severity"), cvss=item.get("cvss")),
            confidence=loose.confidence(item.get("confidence")),
            cwe=cwe,
            cve=cve,
            component=_component(item, in_code=bool(places)),
            details=None if places else _package(item, cve),
            preconditions=tuple(filter(None, map(words, loose.sequence(item.get("assumptions"))))),
            exhibits=tuple(
                Exhibit(
                    Role.CONTEXT if position else Role.SINK,
                    loose.path(place.get("file")),
                    loose.lines(place.get("start_line"), place.get("end_line")),
                    loose.quote(loose.first(place, "snippet", "fix_before")),
                    loose.text(place.get("label")),
                )
                for position, place in enumerate(places)
            ),
        )
    )


def _package(item: dict[str, Json], cve: str) -> Package | None:
    """Without a CVE, only a model's words would tell two findings in one package apart."""
    stated = loose.mapping(item.get("dependency_metadata"))
    name, version, ecosystem = (
        loose.line(stated.get(key)) for key in ("package_name", "installed_version", "package_ecosystem")
    )
    if not (name and cve):
        return None
    purl, fixed = make_purl(ecosystem, name, version), loose.line(stated.get("fixed_version"))
    return Package(
        name=name,
        version=version,
        purl=purl,
        fixed=fixed,
        advisories=(cve,),
        path=loose.path(stated.get("manifest_path")),
    )


def _component(item: dict[str, Json], *, in_code: bool) -> Component | None:
    package = loose.mapping(item.get("dependency_metadata"))
    if name := loose.line(package.get("package_name")):
        kind = loose.name(package.get("package_ecosystem")) or "package"
        return Component(name, kind, loose.line(package.get("installed_version")))
    target = loose.line(item.get("target"))
    return Component(target, "host") if target and not in_code else None


def _read_coverage(filing: Filing, coverage: Document, *, asked: bool) -> None:
    """Strix counts coverage by surface and risk, not by file, so what it left open is an unknown."""
    completeness = loose.mapping(coverage.get("completeness"))
    if not loose.flag(completeness.get("complete")):
        filing.unfinished(" ".join(loose.texts(completeness.get("caveats"))).rstrip(".") or "the scan did not finish")
    for gap in loose.mappings(coverage.get("gaps")):
        if not (asked and gap.get("kind") == "needs_follow_up"):
            filing.ask(prose(gap, "detail", ("kind",)))
    if loose.integer(loose.mapping(coverage.get("summary")).get("findings_filed")) and not filing.discoveries:
        filing.unfinished("the scan filed findings, and its vulnerabilities.json is missing")
