"""Run once for each release, and commit what it writes: `pytest tests/formats/write_release.py`."""

from pathlib import Path

from reviewapp.version import installed_version
from tests.formats import fixture


def test_write_this_releases_fixture(desk):
    fixture.write(desk, Path(__file__).parent / installed_version())
