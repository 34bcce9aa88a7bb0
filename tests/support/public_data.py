"""Other people's public files, which are not part of this repository. Tests that read them skip without them."""

import os
from pathlib import Path

import pytest

ROOT = Path(os.environ.get("PROOFDESK_TEST_DATA") or Path(__file__).parents[3] / "shared" / "data")

needs_public_data = pytest.mark.skipif(
    not ROOT.is_dir(), reason="the public sample files are absent; PROOFDESK_TEST_DATA names their folder"
)
