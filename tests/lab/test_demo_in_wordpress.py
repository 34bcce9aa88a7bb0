"""The demo's plugins and probe files in real WordPress. Opt-in: `pytest -m lab tests/lab`."""

import json
import os
import re
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

import reviewapp
from tests.lab import wordpress

pytestmark = pytest.mark.lab

DEMO = Path(reviewapp.__file__).parent / "demo"
GUARD = "if ( ! current_user_can( 'manage_options' ) ) { wp_die( 'You are not allowed.', '', 403 ); }"
LOGGER, AJAX = "quillcache/includes/class-logger.php", "tidepool-forms/includes/ajax.php"


@pytest.fixture(scope="module")
def site():
    if missing := wordpress.missing():
        pytest.fail(f"Missing: {', '.join(missing)}. Install wordpress, php-cli, php-mysql and mariadb-server.")
    # Not pytest's own folder: a socket's path holds only about 100 bytes.
    with tempfile.TemporaryDirectory(prefix="lab-") as folder, wordpress.database(Path(folder)):
        site = wordpress.Site(Path(folder), DEMO / "source")
        site.install()
        site.php(
            """require_once ABSPATH . 'wp-admin/includes/plugin.php';
            update_option( 'quillcache_debug', true );
            activate_plugins( array_keys( array_filter( get_plugins(), fn( $plugin ) =>
                str_contains( $plugin['Name'], 'fictional' ) ) ) );"""
        )
        yield site


@pytest.fixture
def visitor(site):
    with site.serving(), httpx.Client(base_url=site.address, trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture
def credentials(site, visitor):
    """Plants both markers as a visitor would, and signs in as a tester would."""
    visitor.get("/", headers={"Cookie": "canary=CANARY-7f3a"})
    entry = {"action": "tidepool_submit", "email": "visitor@lab.example", "message": "CANARY-91c4"}
    visitor.post("/wp-admin/admin-post.php", data=entry)
    found = {}
    for user in ("admin", "subscriber"):
        visitor.cookies.clear()
        visitor.post("/wp-login.php", data={"log": user, "pwd": site.password})
        profile = visitor.get("/wp-admin/profile.php")
        found[f"{user.upper()}_NONCE"] = re.search(r'var tidepool = {"nonce":"(\w+)"', profile.text)[1]
        found[f"{user.upper()}_COOKIE"] = profile.request.headers["Cookie"]
    return found


@contextmanager
def guarded(site, path, opening):
    file = site.plugins / path
    flawed = file.read_text()
    assert opening in flawed
    file.write_text(flawed.replace(opening, opening + GUARD))
    try:
        yield
    finally:
        file.write_text(flawed)


def probe(name, address, credentials):
    command = [sys.executable, "-m", "reviewapp", "probe", DEMO / "probes" / name, "--target", address, "--json"]
    done = subprocess.run(command, capture_output=True, text=True, env={**os.environ, **credentials})
    assert not [value for value in credentials.values() if value in done.stdout + done.stderr]
    output = json.loads(done.stdout)
    return done.returncode, output["test"]["result"], [result["outcome"] for result in output["results"]]


def test_wordpress_activates_all_three_plugins(site):
    assert site.php("return get_option( 'active_plugins' );") == [
        "lanternstock/lanternstock.php",
        "quillcache/quillcache.php",
        "tidepool-forms/bootstrap.php",
    ]


def test_the_log_disclosure_is_reproduced(site, credentials):
    found = probe("log-disclosure.json", site.address, credentials)
    assert found == (0, "reproduced", ["reproduced", "reproduced", "control_held"])


def test_the_control_holds_once_the_log_is_guarded(site, credentials):
    with guarded(site, LOGGER, "public function show() {"):
        found = probe("log-disclosure.json", site.address, credentials)
    assert found == (0, "control_held", ["control_held", "reproduced", "control_held"])


def test_an_expired_cookie_clears_nothing(site, credentials):
    with guarded(site, LOGGER, "public function show() {"):
        found = probe("log-disclosure.json", site.address, {"ADMIN_COOKIE": "wordpress_logged_in=expired"})
    assert found[1:] == ("inconclusive", ["control_held", "control_held", "inconclusive"])


def test_every_probe_is_inconclusive_with_the_server_down(site):
    with site.serving():
        pass
    with socket.socket() as held:  # Keeps any other program off the port.
        held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        held.bind(("127.0.0.1", site.port))
        found = probe("log-disclosure.json", site.address, {"ADMIN_COOKIE": "wordpress_logged_in=unused"})
    assert found == (3, "inconclusive", ["inconclusive", "inconclusive", "inconclusive"])


def test_a_subscriber_exports_the_entries_until_the_capability_is_checked(site, credentials):
    before = probe("entry-export.json", site.address, credentials)
    with guarded(site, AJAX, "function tidepool_export() {"):
        after = probe("entry-export.json", site.address, credentials)
    assert before == (0, "reproduced", ["reproduced", "reproduced", "control_held"])
    assert after == (0, "control_held", ["control_held", "reproduced", "control_held"])


def test_the_template_alarm_is_false(site):
    page = site.php("""return do_shortcode( '[tidepool_form heading="<b>Hello</b>"]' );""")
    assert "<h2>&lt;b&gt;Hello&lt;/b&gt;</h2>" in page


def test_the_stock_endpoint_believes_the_gateways_header(visitor):
    path = "/?rest_route=/lanternstock/v1/levels/WICK-1"
    assert visitor.post(path, data={"level": 3}).status_code == 401
    assert visitor.post(path, data={"level": 3}, headers={"X-Gateway-Client": "warehouse"}).json() == {
        "updated": "WICK-1"
    }
