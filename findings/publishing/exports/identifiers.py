"""How other systems name what an advisory is about, and where they find the advisory."""

from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import quote

from django.conf import settings
from django.urls import reverse

from findings.publishing.advisory import Advisory
from findings.publishing.exports.entries import ExportEntry
from verifier.report import Package


class PackageEcosystem(NamedTuple):
    osv: str
    purl: str


_ECOSYSTEMS = {
    name.lower(): each
    for each in (
        PackageEcosystem("PyPI", "pypi"),
        PackageEcosystem("npm", "npm"),
        PackageEcosystem("Maven", "maven"),
        PackageEcosystem("Go", "golang"),
        PackageEcosystem("crates.io", "cargo"),
        PackageEcosystem("RubyGems", "gem"),
        PackageEcosystem("NuGet", "nuget"),
        PackageEcosystem("Packagist", "composer"),
        PackageEcosystem("Hex", "hex"),
        PackageEcosystem("Pub", "pub"),
    )
    for name in each
}


def ecosystem(advisory: Advisory) -> PackageEcosystem | None:
    """By the component's type. A WordPress plugin has none."""
    return _ECOSYSTEMS.get(advisory.component_type.lower()) if advisory.component else None


def package_url(advisory: Advisory, version: str = "") -> str:
    """At the version that was examined, unless another is given."""
    version = version or advisory.last_version
    kind = known.purl if (known := ecosystem(advisory)) else "generic"
    name = advisory.component.replace(":", "/") if kind == "maven" else advisory.component
    name = name.lower().replace("_", "-") if kind == "pypi" else name
    version = f"@{quote(version, safe='')}" if version else ""
    return f"pkg:{kind}/{quote(name, safe='/' if known else '')}{version}"


def package_urls(advisory: Advisory) -> list[str]:
    """One for each affected version. A scanner's own purl stands, unless people renamed the package."""
    about = advisory.about
    if not isinstance(about, Package) or (about.name, about.version) != (advisory.component, advisory.last_version):
        return [package_url(advisory)] if advisory.component else []
    others = (package_url(advisory, each) for each in about.other_versions)
    return [about.purl or package_url(advisory), *others]


def product_url(entry: ExportEntry) -> str:
    """The image that a package was found in, or else the project."""
    if not isinstance(about := entry.advisory.about, Package) or not about.image:
        return f"pkg:generic/{entry.project.slug}"
    name = about.within.rpartition("/")[2]
    repository = f"?repository_url={quote(about.within, safe='')}" if name != about.within else ""
    return f"pkg:oci/{quote(name.lower(), safe='')}{repository}"


def advisory_ids(entry: ExportEntry) -> list[str]:
    """Its CVE id first."""
    about = entry.advisory.about
    others = about.advisories if isinstance(about, Package) and entry.cve == entry.advisory.cve else ()
    return list(dict.fromkeys(filter(None, (entry.cve, *others))))


def advisory_url(entry: ExportEntry) -> str:
    """The public page if there is one, and else the members'."""
    if entry.publication:
        name = "public-advisory" if entry.is_public or not entry.finding else "publication"
        path = reverse(name, args=[entry.project.slug, entry.publication.number])
    else:
        path = reverse("finding", args=[entry.finding and entry.finding.pk])
    return str(settings.PROOFDESK_BASE_URL) + path


def timestamp(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
