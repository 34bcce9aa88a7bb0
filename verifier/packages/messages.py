"""The package that a scanner names only in the words of its SARIF message."""

import re

STARTS = ("Package", "A ", "The path ", "This file introduces ")
_MESSAGES = (
    # Trivy.
    r"Package: (?P<name>.+)\nInstalled Version: (?P<version>.*)\nVulnerability (?P<id>\S+)"
    r"(?:\nSeverity: .*)?(?:\nFixed Version: ?(?P<fixed>.*))?",
    # OSV-Scanner.
    r"Package '(?P<name>[^'\n]+)@(?P<version>[^'@\n]*)' is vulnerable to '(?P<id>[^'\n]+)'"
    r"(?: \(also known as (?P<aliases>[^)\n]*)\))?",
    # Grype, since 0.64 and before.
    r"A \w+ vulnerability in (?P<type>\S+) package: (?P<name>[^,\n]+), version (?P<version>\S*) was found"
    r"(?: in image (?P<image>\S+))?",
    r"The path \S+ reports (?P<name>\S+) at version (?P<version>\S*) +which [\w ]+ \((?P<type>[^)\n]+)\) package",
    # Snyk.
    r"This file introduces a vulnerable (?P<name>\S+) package with ",
)


def package_in(message: str) -> dict[str, str]:
    """Those of `name`, `version`, `type`, `fixed`, `id`, `aliases` and `image` that it states. Else it is empty."""
    for pattern in _MESSAGES if message.startswith(STARTS) else ():
        if found := re.match(pattern, message):
            return {key: value.strip() for key, value in found.groupdict().items() if value}
    return {}
