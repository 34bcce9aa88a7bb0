"""Reading as ratios of processor time, each the best of seven tries. Run: python -m bench.reading"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

from verifier.readers import read_report

ROOT = Path(__file__).parents[1]
SAMPLES = ROOT / "tests/verifier/readers/samples"


def sarif(count: int) -> bytes:
    results = [
        {
            "ruleId": f"R{number % 50}",
            "level": "warning",
            "message": {"text": f"The parameter p{number} reaches db.execute unchecked"},
            "locations": [
                {
                    "physicalLocation": {
                        "artifactLocation": {"uri": f"src/module_{number % 500}.py"},
                        "region": {"startLine": number // 500 + 1, "snippet": {"text": f"db.execute(p{number})"}},
                    }
                }
            ],
        }
        for number in range(count)
    ]
    return json.dumps({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "T"}}, "results": results}]}).encode()


def used() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def best(work: Callable[[], object]) -> float:
    times = []
    for _ in range(7):
        start = used()
        work()
        times.append(used() - start)
    return min(times)


def start_up(*arguments: str | Path) -> float:
    """With compiled modules at hand, as in an installed package."""
    with tempfile.TemporaryDirectory() as cache:
        env = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": cache}
        command = [sys.executable, *arguments]
        return best(lambda: subprocess.run(command, env=env, cwd=ROOT, capture_output=True, check=True))


def main() -> None:
    data = sarif(10_000)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scan")
        path.write_bytes(data)
        reading, parsing = best(lambda: read_report(path)), best(lambda: json.loads(path.read_bytes()))
        tracemalloc.start()
        read_report(path)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    print(f"10,000 SARIF results: {reading:.3f} s, {reading / parsing:.1f} times json.loads, {peak >> 20} MB at most")
    check = start_up("-m", "reviewapp", "check", SAMPLES / "scan.sarif", "--source", SAMPLES / "source")
    print(f"check on a small report: {check:.3f} s, {check / start_up('-c', 'pass'):.1f} times a bare Python start")


if __name__ == "__main__":
    main()
