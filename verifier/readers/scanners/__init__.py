"""Scanners' own formats. Their shapes stand here, so that a reader is imported only for a file that it reads."""

from collections.abc import Callable
from typing import NamedTuple

from verifier.json_value import Json
from verifier.readers import loose
from verifier.readers.document import Document, fields_of, items_of, value_of

_SAMPLE = 20
# The fields that DefectDojo's generic import allows in a finding, and beside the list.
_DOJO_FIELDS = """
    title severity description date cve cwe cwes vulnerability_ids cvssv3 cvssv3_score cvssv4 cvssv4_score
    mitigation impact steps_to_reproduce severity_justification references active verified false_p duplicate
    out_of_scope risk_accepted under_review is_mitigated mitigated thread_id numerical_severity param payload line
    file_path component_name component_version static_finding dynamic_finding scanner_confidence
    unique_id_from_tool vuln_id_from_tool sast_source_object sast_sink_object sast_source_line
    sast_source_file_path nb_occurences publish_date service planned_remediation_date planned_remediation_version
    effort_for_fixing tags endpoints files epss_score epss_percentile known_exploited ransomware_used kev_date
    fix_available fix_version
"""
_DOJO_SEVERITIES = ("Critical", "High", "Medium", "Low", "Info")


class Shape:
    """The names in a document's top object, and in its first records."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.top = document.fields.keys()
        self._records = [set(fields_of(each) or ()) for each in (document.items or ())[:_SAMPLE]] or [set(self.top)]

    def has(self, *names: str) -> bool:
        return all(name in self.top for name in names)

    def lists(self, *names: str) -> bool:
        """One of its first records has these. A lone line of JSON is a record too."""
        return any(record.issuperset(names) for record in self._records)

    def inner(self, field: str) -> list[dict[str, Json]]:
        """The first objects in the list under that field."""
        return [loose.mapping(value_of(each)) for each in (items_of(self.document.fields.get(field)) or ())[:_SAMPLE]]

    def under(self, field: str) -> set[str]:
        return set(fields_of(self.document.fields.get(field)) or ())


def _is_defectdojo(shape: Shape) -> bool:
    """Other lists of findings have a title and a severity too. This one has no field that DefectDojo would refuse."""
    if not (findings := shape.inner("findings")):
        return shape.has("findings", "type") and shape.top <= {"findings", "type", "name", "version", "description"}
    names = set().union(*findings)
    fits = names.issubset(_DOJO_FIELDS.split()) and any(each.get("severity") in _DOJO_SEVERITIES for each in findings)
    return fits and "description" in names


def _is_gitlab(shape: Shape) -> bool:
    if not shape.has("vulnerabilities") or shape.has("ok"):
        return False
    located = any({"identifiers", "location"} <= each.keys() for each in shape.inner("vulnerabilities"))
    return located or "scanner" in shape.under("scan") or shape.has("version", "remediations")


def _is_npm_audit(shape: Shape) -> bool:
    failed = shape.top <= {"error", "message", "method", "uri", "headers", "statusCode", "body"}
    failed = failed and {"summary", "detail"} <= shape.under("error")
    return failed or shape.has("auditReportVersion") or shape.has("advisories", "metadata")


def _is_osv_scanner(shape: Shape) -> bool:
    return shape.has("results", "experimental_config") or any(
        {"source", "packages"} <= each.keys() for each in shape.inner("results")
    )


def _is_semgrep(shape: Shape) -> bool:
    return (
        shape.has("results", "errors")
        and all("check_id" in each for each in shape.inner("results")[:1])
        and not shape.has("metrics")
    )


class Scanner(NamedTuple):
    label: str
    fits: Callable[[Shape], bool] = lambda shape: False
    xml_root: str = ""
    streams: bool = False  # It can come as JSON lines, or in pages.


SCANNERS = {
    "trivy": Scanner(
        "Trivy",
        lambda s: (
            s.has("SchemaVersion", "ArtifactType")
            or s.has("SchemaVersion", "Results")
            or s.has("ClusterName")
            or s.lists("Target", "Vulnerabilities")
        ),
    ),
    "grype": Scanner(
        "Grype",
        lambda s: s.has("matches") and (s.has("descriptor") or any("artifact" in m for m in s.inner("matches"))),
    ),
    "osv_scanner": Scanner("OSV-Scanner", _is_osv_scanner),
    "npm_audit": Scanner("npm audit", _is_npm_audit),
    "pip_audit": Scanner(
        "pip-audit",
        lambda s: (
            s.has("dependencies", "fixes")
            or s.lists("name", "vulns")
            or any("vulns" in each for each in s.inner("dependencies"))
        ),
    ),
    "cyclonedx": Scanner("CycloneDX", lambda s: s.has("bomFormat"), "bom"),
    "dependabot": Scanner(
        "Dependabot alerts",
        lambda s: (
            s.lists("security_advisory", "dependency")
            or (s.has("data") and b'"vulnerabilityAlerts"' in s.document.data)
        ),
        streams=True,
    ),
    "wpscan": Scanner(
        "WPScan", lambda s: s.has("target_url") and (s.has("interesting_findings") or s.has("scan_aborted"))
    ),
    "gitleaks": Scanner(
        "gitleaks", lambda s: s.lists("RuleID", "Secret", "File") or s.lists("offender", "rule", "file")
    ),
    "trufflehog": Scanner(
        "TruffleHog",
        lambda s: (
            s.lists("SourceMetadata", "DetectorName")
            or s.lists("stringsFound", "commitHash")
            or (s.lists("logger", "msg") and b'"trufflehog"' in s.document.data)
        ),
        streams=True,
    ),
    "gitlab": Scanner("GitLab's security reports", _is_gitlab),  # Its older DAST reports hold ZAP's fields too.
    "zap": Scanner("ZAP", lambda s: s.has("site", "@version"), "OWASPZAPReport"),
    "burp": Scanner("Burp", xml_root="issues"),
    "nuclei": Scanner(
        "Nuclei", lambda s: s.lists("template-id", "info") or s.lists("templateID", "info"), streams=True
    ),
    "nessus": Scanner("Nessus", xml_root="NessusClientData_v2"),
    "semgrep": Scanner("Semgrep", _is_semgrep),
    "slither": Scanner("Slither", lambda s: s.has("success", "error", "results")),
    "defectdojo": Scanner("DefectDojo's generic JSON", _is_defectdojo),
}

# Tools whose own JSON is not read, with how to get a format that is.
_OTHERS: tuple[tuple[str, Callable[[Shape], bool], str], ...] = (
    (
        "Bandit's JSON",
        lambda s: s.has("metrics", "results", "errors"),
        "Install `bandit[sarif]`, and run `bandit -f sarif`",
    ),
    ("Brakeman's JSON", lambda s: s.has("scan_info", "warnings"), "Run `brakeman -f sarif`"),
    (
        "Checkov's JSON",
        lambda s: s.lists("check_type", "results") or s.has("checkov_version"),
        "Run `checkov -o sarif`",
    ),
    ("gosec's JSON", lambda s: s.has("Issues", "Stats"), "Run `gosec -fmt sarif`"),
    (
        "Snyk's JSON",
        lambda s: s.lists("ok", "vulnerabilities") or s.lists("ok", "error", "path"),
        "Run `snyk test --sarif`",
    ),
    (
        "SonarQube's JSON",
        lambda s: s.has("paging", "issues") or s.has("paging", "hotspots") or s.has("sonarBaseURL"),
        "Save its issues as a CSV with the columns Title, Severity, File, Line and Rule",
    ),
    (
        "PHP_CodeSniffer's JSON",
        lambda s: s.has("totals", "files"),
        "Run `phpcs --report=csv`",
    ),
    (
        "a list of GitHub's code scanning alerts",
        lambda s: s.lists("most_recent_instance", "rule"),
        "Import the tool's own SARIF, then pass this file to `proofdesk decisions`",
    ),
)


def scanner_of(document: Document, *, streamed: bool = False) -> str | None:
    """The name of its reader's module. `streamed`: the document was put together from lines or pages."""
    shape = Shape(document)
    return next((key for key, each in SCANNERS.items() if (each.streams or not streamed) and each.fits(shape)), None)


def refusal_of(document: Document) -> str:
    """Empty unless it is the file of a tool that is known and not read."""
    shape = Shape(document)
    found = (
        f"{document.name} is {what}, which Proofdesk does not read. {how}."
        for what, fits, how in _OTHERS
        if fits(shape)
    )
    return next(found, "")
