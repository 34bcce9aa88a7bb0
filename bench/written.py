"""Written reports against their source: python -m bench.written SOURCE JUDGED [SOURCE JUDGED]...

JUDGED holds one Markdown file for each report, in a folder for each group of duplicates, and `invalid/`. That is how
Sherlock publishes a contest. With two contests, each one's reports are also checked against the other's source.
"""

import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import combinations, islice
from pathlib import Path
from shutil import copy

from verifier.checking import CheckedDiscovery, check_report
from verifier.readers import read_reports
from verifier.report import Writing
from verifier.sources import open_source
from verifier.vocabulary import Status
from verifier.written.clustering import clusters_of
from verifier.written.similarity import SimilarReports, report_text
from verifier.written.summary import outcome_of

INVALID = "invalid"
TIMED = 500
_CHECK = "from bench.written import checked; checked(Path(sys.argv[1]), Path(sys.argv[2]))"
_TOKENISE = "from bench.written import tokenised; tokenised(Path(sys.argv[1]))"


def checked(source: Path, reports: Path) -> Sequence[CheckedDiscovery]:
    with open_source(source) as opened:
        return check_report(read_reports([reports]), opened)[0].findings


def tokenised(source: Path) -> int:
    with open_source(source) as opened:
        return sum(len(text.code.tokens) for file in opened.manifest if not (text := opened.text(file.path)).binary)


def share(findings: Sequence[CheckedDiscovery], *statuses: Status) -> str:
    number = sum(any(each.status in statuses for each in finding.exhibits) for finding in findings)
    return f"{number} of {len(findings)}, {number / len(findings):.1%}"


def duplicates(findings: Sequence[CheckedDiscovery]) -> None:
    group = {key: each.discovery.id.split("/")[1] for key, each in enumerate(findings)}
    texts = [
        report_text(key, each.discovery.title, each.discovery.claim, each.discovery.details, each.exhibits)
        for key, each in enumerate(findings)
        if isinstance(each.discovery.details, Writing)
    ]
    sizes = Counter(group.values())
    asked = [key for key, name in group.items() if name != INVALID and sizes[name] > 1]
    everything = SimilarReports(texts)
    for name, index in (
        ("all", everything),
        ("the valid", SimilarReports([t for t in texts if group[t.id] != INVALID])),
    ):
        hits = sum(group[key] in map(group.get, index.likeliest(key, 5)) for key in asked)
        print(f"  a true duplicate among five, of {name} reports: {hits} of {len(asked)}, {hits / len(asked):.1%}")
    likeness = {
        (min(key, other), max(key, other)): score for key in group for other, score in everything.in_the_same_files(key)
    }
    clusters = [each for each in clusters_of(group, likeness) if len(each) > 1]
    pairs = [
        group[a] == group[b]
        for each in clusters
        for a, b in combinations(each, 2)
        if INVALID not in (group[a], group[b])
    ]
    true = sum(group[a] == group[b] for a, b in combinations(asked, 2))
    print(
        f"  {len(clusters)} clusters; of their valid pairs {sum(pairs) / len(pairs):.0%} are true, "
        f"{sum(pairs) / true:.0%} of all true pairs"
    )


def seconds(work: Callable[[], object]) -> float:
    """The least processor time of three, with that of any process that it starts."""

    def once() -> float:
        before, own = resource.getrusage(resource.RUSAGE_CHILDREN), time.process_time()
        work()
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() - own + sum(after[:2]) - sum(before[:2])

    return min(once() for _ in range(3))


def speed(source: Path, judged: Path) -> None:
    def program(code: str) -> None:
        subprocess.run(
            [sys.executable, "-c", f"import sys; from pathlib import Path; {code}", source, batch], check=True
        )

    with tempfile.TemporaryDirectory() as batch:
        files = [copy(each, batch) for each in islice(sorted(judged.glob("[!.]*/*.md")), TIMED)]
        alone = seconds(lambda: checked(source, Path(batch))), seconds(lambda: tokenised(source))
        whole = seconds(lambda: program(_CHECK)), seconds(lambda: program(_TOKENISE))
    for name, (ours, base) in (("the work alone", alone), ("each as a process", whole)):
        print(f"  {len(files)} checked, {name}: {ours:.2f} s against {base:.2f} s, {ours / base:.1f} times")
    print(f"  peak memory {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024} MB")


def main(paths: list[Path]) -> None:
    contests = list(zip(paths[::2], paths[1::2], strict=True))
    for source, judged in contests:
        findings = checked(source, judged)
        print(f"{source.name}: {len(findings)} reports from {len(list(judged.glob('[!.]*/*.md')))} files")
        print(f"  with a place that was found: {share(findings, Status.ANCHORED, Status.EDITED, Status.LOCATED)}")
        print(f"  with a quote that was found: {share(findings, Status.ANCHORED, Status.EDITED)}")
        outcomes = Counter(outcome_of(each).value for finding in findings for each in finding.exhibits if each.is_quote)
        print(f"  quotes: {dict(outcomes)}")
        for other in {each for each, _ in contests} - {source}:
            print(f"  quoted in {other.name}: {share(checked(other, judged), Status.ANCHORED, Status.EDITED)}")
        duplicates(findings)
        speed(source, judged)


if __name__ == "__main__":
    main([Path(each) for each in sys.argv[1:]]) if len(sys.argv) > 2 else sys.exit(__doc__)
