"""The names of packages and images, as different tools write them."""

import re
from functools import lru_cache

# What tools call an ecosystem, by the type that a purl gives it.
_SPELLINGS = {
    "pypi": "pip pipenv poetry python python-pkg uv",
    "npm": "yarn pnpm bun node-pkg",
    "maven": "pom jar gradle sbt java-archive",
    "golang": "go gomod gobinary go-module",
    "cargo": "crates.io rust rust-crate rustbinary",
    "gem": "rubygems bundler gemspec",
    "nuget": "dotnet dotnet-core",
    "composer": "packagist php-composer composer-vendor",
    "hex": "erlang mix",
    "pub": "dart-pub",
    "conan": "conancenter",
    "cran": "r-package",
    "swift": "swifturl",
    "cocoapods": "pod",
}
_MANIFESTS = {
    "pypi": r"requirements.*\.txt|Pipfile\.lock|poetry\.lock|uv\.lock",
    "npm": r"package(?:-lock)?\.json|yarn\.lock|pnpm-lock\.yaml|bun\.lock",
    "maven": r"pom\.xml|gradle\.lockfile|.*\.[jwe]ar",
    "golang": r"go\.(?:mod|sum)",
    "cargo": r"Cargo\.lock",
    "gem": r"Gemfile\.lock",
    "nuget": r"packages\.(?:lock\.json|config)",
    "composer": r"composer\.lock",
}
_TYPES = {word: kind for kind, words in _SPELLINGS.items() for word in (kind, *words.split())}
_SEPARATORS = re.compile(r"[-_.]+")
_IMAGE = re.compile(r"(?:(?:docker|podman|registry):(?!\d))?(?:(?:index\.|registry-1\.)?docker\.io/)?(?:library/)?")


def purl_type(ecosystem: str) -> str:
    """Empty for an ecosystem that is not known."""
    return _TYPES.get(ecosystem.lower(), "")


@lru_cache(maxsize=4096)
def make_purl(ecosystem: str, name: str, version: str) -> str:
    """Empty for an ecosystem that is not known."""
    from packageurl import PackageURL

    kind = purl_type(ecosystem)
    namespace, _, last = name.replace(":", "/").rpartition("/")
    try:
        return str(PackageURL(kind, namespace or None, last, version or None).to_string()) if kind else ""
    except ValueError:
        return ""


@lru_cache(maxsize=4096)
def read_purl(purl: str) -> tuple[str, str]:
    """Its package's name, as that ecosystem writes it, and its version. Both are empty if it is no purl."""
    from packageurl import PackageURL

    try:
        parts = PackageURL.from_string(purl)
    except ValueError:
        return "", ""
    namespace = parts.namespace if parts.type in _SPELLINGS else ""  # A distribution is no part of a package's name.
    return (":" if parts.type == "maven" else "/").join(filter(None, (namespace, parts.name))), parts.version or ""


@lru_cache(maxsize=16384)
def comparable_name(name: str) -> str:
    """The same however a tool spells it. Some leave out a Maven group, and Python's separators are all alike."""
    return _SEPARATORS.sub("-", name.rpartition(":")[2].lower())


@lru_cache(maxsize=256)
def image_name(reference: str) -> str:
    """Without its tag, its digest and Docker Hub's defaults."""
    start = _IMAGE.match(reference)
    folder, slash, last = reference[start.end() if start else 0 :].partition("@")[0].rpartition("/")
    return folder + slash + last.partition(":")[0]


def is_image_file(reference: str) -> bool:
    """An archive or an id, which changes with each build and so names no image."""
    return not reference or bool(re.search(r"\.(?:tar|tgz|tar\.gz)$|^(?:sha256:)?[0-9a-f]{12,64}$", reference))


def ecosystem_of_manifest(path: str) -> str:
    """For a format that names the file and not its kind. Empty if that is not known."""
    name = path.rpartition("/")[2]
    return next((kind for kind, pattern in _MANIFESTS.items() if re.fullmatch(pattern, name)), "")
