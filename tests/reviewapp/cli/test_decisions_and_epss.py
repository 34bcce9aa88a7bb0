import gzip
import json

import pytest
from click.testing import CliRunner

from reviewapp import boot
from reviewapp.cli import main
from tests.findings.switching.test_old_decisions import dismissed
from tests.support.scanners import CVE, flaw, sarif, scan, trivy

pytestmark = pytest.mark.slow


@pytest.fixture
def given(monkeypatch, tmp_path):
    monkeypatch.setattr(boot, "ready", lambda *arguments, **options: None)

    def run(command, content, *flags):
        (tmp_path / "file").write_bytes(content)
        return CliRunner().invoke(main, [command, str(tmp_path / "file"), *flags], catch_exceptions=False)

    return run


def test_decisions_lists_what_did_not_match_and_decides_nothing(desk, given):
    scan(desk, sarif("CodeQL", ("R1", "A shell", "app/run.php", 15)), source=False)
    result = given("decisions", json.dumps([dismissed(), dismissed(rule="R2")]).encode(), "--project", "shop")
    assert (result.exit_code, "R2" in result.stdout, desk.project.findings.get().state) == (0, True, "open")
    assert given("decisions", b"{}", "--project", "shop").exit_code == 2


def test_epss_reads_the_file_as_it_is_downloaded(desk, given):
    scan(desk, trivy(flaw()))
    assert given("epss", gzip.compress(f"cve,epss,percentile\n{CVE},0.5,0.9\n".encode())).exit_code == 0
    assert desk.project.findings.get().threat
    assert given("epss", b"").exit_code == 2
