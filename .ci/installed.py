"""Builds the wheel, installs it alone, and uses it outside the checkout, as a new user would."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx

CHECKOUT = Path(__file__).resolve().parents[1]
CASE = CHECKOUT / "tests/cases/moved-code"
PASSWORD = "a password for this check"


def install(folder: Path, target: str) -> Path:
    if not target:
        subprocess.run([sys.executable, "-m", "build", "-q", "--outdir", folder, CHECKOUT], check=True)
        target = str(next(folder.glob("*.whl")))
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    subprocess.run([folder / "venv/bin/pip", "install", "-q", "-c", CHECKOUT / "requirements.txt", target], check=True)
    return folder / "venv/bin/proofdesk"


def output(*command: str | Path, given: str = "") -> str:
    return subprocess.run(command, input=given, stdout=subprocess.PIPE, text=True, check=True).stdout


def use_commands(proofdesk: Path) -> None:
    report = (CASE / "1/report.sarif", "--source", CASE / "1/source")
    assert "1 anchored" in output(proofdesk, "check", *report)
    assert "1 new" in output(proofdesk, "import", *report, "--project", "mine")
    assert len(json.loads(output(proofdesk, "export", "--project", "mine", "--format", "json"))["findings"]) == 1
    output(proofdesk, "user", "add", "tester", "--project=mine", "--role=reviewer", "--password-stdin", given=PASSWORD)


def use_dashboard(address: str) -> None:
    with httpx.Client(base_url=address, follow_redirects=True, trust_env=False, timeout=60) as web:

        def post(path: str, fields: dict[str, str], **more: dict[str, bytes]) -> httpx.Response:
            web.get(path)
            return web.post(path, data=fields | {"csrfmiddlewaretoken": web.cookies["csrftoken"]}, **more)

        post("/accounts/login/", {"username": "tester", "password": PASSWORD})
        for asset in re.findall(r'"(/static/[^"]+)"', web.get("/p/mine/").raise_for_status().text):
            web.get(asset).raise_for_status()
        job = post("/p/mine/import/", {}, files={"report": (CASE / "2/report.sarif").read_bytes()}).url
        deadline = time.monotonic() + 120
        while "/runs/" not in web.get(job).url.path:
            assert time.monotonic() < deadline, "the worker did not import the upload"
            time.sleep(0.5)


def main() -> None:
    """An argument, such as git+file:///…, is installed in place of the wheel."""
    with tempfile.TemporaryDirectory(prefix="proofdesk-installed-") as name:
        folder = Path(name)
        folder.chmod(0o711)
        os.chdir(folder)
        os.environ["PROOFDESK_HOME"] = str(folder / "home")
        proofdesk = install(folder, "".join(sys.argv[1:]))
        try:
            use_commands(proofdesk)
            with subprocess.Popen([proofdesk, "up", "--demo", "--port=0"], stdout=subprocess.PIPE, text=True) as up:
                try:
                    assert up.stdout
                    use_dashboard(up.stdout.readline().split()[-1])
                finally:
                    up.terminate()
                    up.communicate()
            assert up.returncode == 0
        finally:
            output(proofdesk, "down")
    print("The installed package works.")


if __name__ == "__main__":
    main()
