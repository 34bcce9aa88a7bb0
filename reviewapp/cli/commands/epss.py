from pathlib import Path

import click

from reviewapp import boot
from reviewapp.cli.terminal import say
from verifier.epss import read_scores
from verifier.text import count


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
def command(file: Path) -> None:
    """Load your copy of FIRST's EPSS scores (CSV, gzipped or not), which order every project's queue."""
    scores = read_scores(file)
    boot.ready()
    from findings.queue.actions.load_epss import load_epss

    dated = f" of {scores.scored_on}" if scores.scored_on else ""
    say(f"Loaded {count(len(scores.by_cve), 'score')}{dated}; they cover {count(load_epss(scores), 'finding')}.")
