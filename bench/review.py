"""The review's two speed figures, each as a ratio in one run.

python -m bench.review [--files 2000] [--concurrency 32] [--delay 0.5] [--wordpress /usr/share/wordpress]
"""

import argparse
import math
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from tests.support.model_server import CLEAN, ModelServer
from verifier.passes.question import Endpoint
from verifier.review import Asking, Options, plan, review
from verifier.sources import open_source

FUNCTION = "function item_{0}( $id ) {{\n\t$row = get_post( absint( $id ) );\n\techo esc_html( $row->title );\n}}\n"


def serve(delay: float, pipe: Connection) -> None:
    """In a process of its own, so that neither its memory nor its hold on the interpreter counts."""
    with ModelServer(lambda asked: time.sleep(delay) or CLEAN) as server:
        pipe.send(server.url)
        pipe.recv()


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def reviewing(files: int, concurrency: int, delay: float) -> bool:
    ours, theirs = multiprocessing.Pipe()
    server = multiprocessing.Process(target=serve, args=(delay, theirs), daemon=True)
    server.start()
    endpoint = Endpoint("fixed-delay", ours.recv())
    with tempfile.TemporaryDirectory() as folder, Progress(console=Console(stderr=True, force_terminal=True)) as bar:
        for number in range(files):
            code = "".join(FUNCTION.format(f"{number}_{each}") for each in range(50))
            Path(folder, f"{number}.php").write_text(f"<?php\n{code}")
        task = bar.add_task("scan")
        asking = Asking(
            reviewer=endpoint,
            concurrency=concurrency,
            progress=lambda kind, done, total: bar.update(task, completed=done, total=total),
        )
        started = time.perf_counter()
        run = review(open_source(Path(folder)), Options(), asking).run
        seconds = time.perf_counter() - started
    ours.send("stop")
    server.join()
    ideal = math.ceil(files / concurrency) * delay
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    answered = len(run.files or ())
    print(f"review: {answered:,} of {files:,} files in {seconds:.1f} s, ideal {ideal:.1f} s")
    print(f"  {seconds / ideal:.2f} times the ideal (at most 1.25), {megabytes:.0f} MB (under 400)")
    return answered == files and seconds <= 1.25 * ideal and megabytes < 400


def planning(wordpress: Path) -> bool:
    files = len(open_source(wordpress).manifest)  # This also fills the page cache for both sides.
    hashing = min(timed(lambda: open_source(wordpress).manifest) for _ in range(3))
    seconds = min(timed(lambda: plan(open_source(wordpress), Options())) for _ in range(3))
    print(f"plan: {files:,} files in {seconds:.2f} s, hashing {hashing:.2f} s")
    print(f"  {seconds / hashing:.2f} times hashing (at most 3)")
    return seconds <= 3 * hashing


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=2000)
    parser.add_argument("--concurrency", type=int, default=32)
    parser.add_argument("--delay", type=float, default=0.5)
    parser.add_argument("--wordpress", type=Path, default=Path("/usr/share/wordpress"))
    given = parser.parse_args()
    if not given.wordpress.is_dir():
        parser.error(f"{given.wordpress} is not there. Install Debian's wordpress, or name a copy with --wordpress.")
    sys.exit(not all([reviewing(given.files, given.concurrency, given.delay), planning(given.wordpress)]))
