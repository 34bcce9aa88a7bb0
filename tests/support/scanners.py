"""Small reports of package, secret and site scanners, and a way to import them."""

import json

from findings.importing.import_report import import_report
from findings.importing.options import ImportOptions
from tests.verifier.readers.reading import read_saved
from verifier.sources import open_source

CVE, GHSA = "CVE-2030-1001", "GHSA-2222-3333-4444"
KEY, SESSION = "q7Lm2Zx9Vb4Nc8Rt1Yw6", "s3ss10nK9xQ2mV7"


def scan(desk, report, source=True, **options):
    """Returns what the import changed, such as `{"new": 1}`."""
    data = report if isinstance(report, str) else json.dumps(report)
    folder = open_source(desk.folder) if source else None
    imported = import_report(desk.project, read_saved("report", data.encode()), folder, ImportOptions(**options))
    return {str(change): number for change, number in imported.changes().items() if number}


def flaw(version="1.2.0", cve=CVE, name="leftpack", fixed="1.3.0", severity="HIGH"):
    return {"VulnerabilityID": cve, "PkgName": name, "InstalledVersion": version, "FixedVersion": fixed} | {
        "Severity": severity,
        "Title": f"A parser of {name} can be made to hang",
    }


def trivy(*flaws, manifest="requirements.txt", image=""):
    artifact = {"ArtifactName": image or ".", "ArtifactType": "container_image" if image else "filesystem"}
    result = {"Target": manifest, "Class": "lang-pkgs", "Type": "pip", "Vulnerabilities": flaws}
    return {"SchemaVersion": 2, **artifact, "Results": [result]}


def grype(*versions, folder="."):
    def match(version):
        artifact = {
            "name": "LeftPack",
            "version": version,
            "type": "python",
            "locations": [{"path": "/requirements.txt"}],
        }
        advisory = {"id": GHSA, "severity": "High"}
        return {"vulnerability": advisory, "relatedVulnerabilities": [{"id": CVE}], "artifact": artifact}

    return {"matches": list(map(match, versions)), "source": {"type": "directory", "target": folder}, "descriptor": {}}


def leak(value=KEY, commit="", line=2, match=""):
    place = {"File": "app/conf.py", "StartLine": line, "EndLine": line, "Commit": commit}
    return {"RuleID": "generic-api-key", "Secret": value, "Match": match or value, **place}


def alert(path="/search?q=probe", parameter="q", rule="40012"):
    request = f"POST {path} HTTP/1.1\r\nHost: shop.example\r\nContent-Length: 5\r\nCookie: sid={SESSION}\r\n"
    instance = {"uri": f"https://shop.example{path}", "method": "POST", "param": parameter, "evidence": "<b>probe</b>"}
    instance |= {"request-header": request, "request-body": "a=one", "response-header": "HTTP/1.1 200 OK"}
    return {"alertRef": rule, "name": "Reflected XSS", "riskcode": "3", "instances": [instance]}


def zap(*alerts):
    return {"@version": "2.16.1", "site": [{"@name": "https://shop.example", "alerts": alerts}]}


def sarif(tool, *results):
    """Each result is a rule, a message, a path, a line and a quote."""

    def result(rule, message, path, line=1, quote=""):
        region = {"startLine": line} | ({"snippet": {"text": quote}} if quote else {})
        place = {"physicalLocation": {"artifactLocation": {"uri": path}, "region": region}}
        return {"ruleId": rule, "level": "error", "message": {"text": message}, "locations": [place]}

    return {
        "version": "2.1.0",
        "runs": [{"tool": {"driver": {"name": tool}}, "results": [result(*r) for r in results]}],
    }


def in_trivys_words(version, name="leftpack", path="requirements.txt"):
    message = (
        f"Package: {name}\nInstalled Version: {version}\nVulnerability {CVE}\nSeverity: HIGH\nFixed Version: 1.3.0"
    )
    return CVE, message, path
