import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
POSSESSIVE_GROUP = re.compile(r"(?<!['\\])(?<!'\()\)(?:[*+?]|\{[0-9,]+\})\+")


def test_no_pattern_repeats_a_group_possessively():
    """Python 3.11.2, which Debian 12 ships, matches those wrongly, and a secret goes unmasked. Write `(?>(?:…)*)`."""
    assert POSSESSIVE_GROUP.search("(?:a|b){1,9}+")
    files = [file for package in ("verifier", "findings", "reviewapp") for file in (ROOT / package).rglob("*.py")]
    assert [file.name for file in files if POSSESSIVE_GROUP.search(file.read_text())] == []
