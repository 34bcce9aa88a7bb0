"""An import of Trivy's package findings, beside one of as many SARIF results."""

import argparse
import json
import random
from pathlib import Path

from bench.importing import empty_ledger, in_new_process
from bench.ledger import scratch_ledger, write_workload

_PACKAGES = 5000
_PINNED = 200  # In each manifest. One in eight has findings.
_ADVISORIES = 4  # Of each package that has any.
_DESCRIPTION = "Crafted input makes the parser use memory without a bound, so that a remote attacker can stop it. " * 4


def write_packages(folder: Path, findings: int) -> tuple[Path, Path]:
    """Manifests that pin 200 packages each, and a report with 100 findings in each."""
    chance, source, results = random.Random(1), folder / "source", []
    for number in range(max(findings // 100, 1)):
        path = f"service_{number}/requirements.txt"
        pinned = {
            package: f"1.{package % 7}.{chance.randrange(3)}" for package in chance.sample(range(_PACKAGES), _PINNED)
        }
        (source / path).parent.mkdir(parents=True)
        (source / path).write_text("".join(f"package-{package}=={version}\n" for package, version in pinned.items()))
        listed = [_finding(package, pinned[package], n) for package in list(pinned)[::8] for n in range(_ADVISORIES)]
        results.append({"Target": path, "Class": "lang-pkgs", "Type": "pip", "Vulnerabilities": listed})
    report = folder / "trivy.json"
    report.write_text(
        json.dumps({"SchemaVersion": 2, "ArtifactName": ".", "ArtifactType": "filesystem", "Results": results})
    )
    return report, source


def _finding(package: int, version: str, advisory: int) -> dict[str, object]:
    cve = f"CVE-2030-{10_000 + package * _ADVISORIES + advisory}"
    return {
        "VulnerabilityID": cve,
        "PkgID": f"package-{package}@{version}",
        "PkgName": f"package-{package}",
        "PkgIdentifier": {"PURL": f"pkg:pypi/package-{package}@{version}"},
        "InstalledVersion": version,
        "FixedVersion": f"1.9.{advisory}",
        "PrimaryURL": f"https://advisories.example/{cve}",
        "Title": f"package-{package}: a parser can be made to hang",
        "Description": _DESCRIPTION,
        "Severity": ("LOW", "MEDIUM", "HIGH", "CRITICAL")[advisory],
        "CweIDs": ["CWE-400"],
        "CVSS": {"nvd": {"V3Vector": "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:N/I:N/A:H", "V3Score": 7.5}},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--findings", type=int, default=100_000)
    number = parser.parse_args().findings
    with scratch_ledger() as folder:
        packages = in_new_process("bench", *write_packages(folder / "packages", number))
        empty_ledger()
        code = in_new_process("bench", *write_workload(folder / "code", number))
        ratio = packages.seconds / code.seconds
        print(f"{number:,} package findings: {packages.seconds:.1f} s, {ratio:.2f} times SARIF's time (target: 1.2)")
        print(f"their memory: {packages.megabytes:.0f} MB (target: 500); SARIF's: {code.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
