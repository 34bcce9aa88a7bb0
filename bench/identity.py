"""How many findings keep their identity across releases, and how matching scales.

    python bench/identity.py DATA [VERSION ...]

DATA holds each release's tree as VERSION/, and `bandit -r django -f sarif`, run inside it, as bandit-VERSION.sarif.
"""

import sys
import time
from pathlib import Path

from msgspec.structs import replace

from verifier.checking import check_report
from verifier.evidence_changes import evidence_change
from verifier.exhibit_placement import PlacedExhibit
from verifier.presence import Rescan
from verifier.readers import read_report
from verifier.recognition.identity import VERSION, Identity
from verifier.recognition.line_hashes import KeyedHasher, LocationHashes
from verifier.recognition.matching import match_findings
from verifier.report import Lines
from verifier.sources import open_source


def releases(data: Path, versions: list[str]) -> None:
    known: dict[int, Identity] = {}
    first, cited = 0, dict[int, tuple[PlacedExhibit, ...]]()
    for version in versions:
        with open_source(data / version) as source:
            (checked,) = check_report(read_report(data / f"bandit-{version}.sarif"), source)
            found = [finding.identity for finding in checked.findings]
            left = Rescan(checked.run, source, KeyedHasher(b""), full=False).left
            matches = match_findings(known, found, paths=source.sizes, rewords=False, left=left)
            kept = [(checked.findings[position], finding) for position, finding in matches.items() if finding < first]
            changes = [(now, evidence_change(cited[old], now.exhibits, source, KeyedHasher(b""))) for now, old in kept]
        reopened = [
            f"  {now.identity.path}:{now.identity.lines} {change.name}" for now, change in changes if change.reopens
        ]
        for position, each in enumerate(checked.findings):
            finding = matches.get(position, len(known))
            known[finding], cited[finding] = each.identity, each.exhibits
        first = first or len(found)
        print(
            f"{version}: {len(found)} findings; {len(kept)} of the first {first} kept, {len(reopened)} reopened",
            *reopened,
            sep="\n",
        )


def scaling() -> None:
    """Every finding has the same text and rule, 500 to a file, and all have moved: the worst case for matching."""

    def seconds(size: int) -> float:
        known = {}
        for n in range(size):
            mark = LocationHashes("text", 1, f"{n:08}", f"{n + 1:08}", "", f"{n:08}", 500, 500, n % 500)
            known[n] = Identity(VERSION, "rule", f"{n // 500}.py", "words", mark, lines=Lines(n, n), sha256="old")
        found = [replace(i, sha256="new", lines=Lines(n + 7, n + 7)) for n, i in known.items()]
        start = time.process_time()
        assert len(match_findings(known, found, paths=None, rewords=False)) == size
        return time.process_time() - start

    small, large = seconds(10_000), seconds(100_000)
    print(f"matching 100,000 equal lines takes {large:.1f} s, {large / small:.1f} times as long as 10,000")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    releases(Path(sys.argv[1]), sys.argv[2:] or ["4.2", "4.2.16"])
    scaling()
