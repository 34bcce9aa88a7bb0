"""How each ecosystem's code imports a package. It goes by the package's name, which a module need not share."""

import re
from typing import NamedTuple

from verifier.report import Package


class ImportSearch(NamedTuple):
    pattern: str  # A regular expression for RE2, in any letter case.
    paths: str  # As `verifier.sources.patterns.path_filter` takes them.


def import_search(package: Package) -> ImportSearch | None:
    """None for a package that code does not import, such as one of an operating system."""
    words = [re.escape(each) for each in re.split(r"[-_./:]+", package.name.lstrip("@")) if each]
    whole, loosely = re.escape(package.name), "[-_./]?".join(words)
    module = "[_.]?".join(
        re.escape(each) for each in re.split("[-_.]+", re.sub("(?i)^py(?:thon)?-?", "", package.name))
    )
    searches = {
        "pypi": (rf"^\s*(from|import)\s+([\w.]+,\s*)*(py(thon)?_?)?{module}\b", "*.py"),
        "npm": (
            rf"""\b(from|import|require)\s*\(?\s*["']{whole}["'/]""",
            "*.js *.jsx *.mjs *.cjs *.ts *.tsx *.vue *.svelte -node_modules/",
        ),
        "golang": (rf'"{whole}["/]', "*.go -vendor/"),
        "maven": (rf"^\s*import\s+(static\s+)?{re.escape(package.name.partition(':')[0])}\b", "*.java *.kt *.scala"),
        "cargo": (rf"\b(use|extern crate)\s+{loosely}\b|\b{loosely}::", "*.rs"),
        "gem": (rf"""\brequire\s*\(?["']{loosely}["'/]""", "*.rb"),
        "nuget": (rf"\busing\s+(static\s+)?{whole}\b", "*.cs"),
        "composer": (rf"\b(use|new)\s+\\?{''.join(words[:1])}\w*\\", "*.php -vendor/"),
    }
    return ImportSearch(*searches[package.ecosystem]) if words and package.ecosystem in searches else None
