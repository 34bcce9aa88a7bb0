"""A throwaway WordPress on loopback, with its own MariaDB, from Debian's packages."""

import getpass
import json
import secrets
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

PACKAGED = Path("/usr/share/wordpress")
PROGRAMS = ("php", "mariadb", "mariadb-install-db", "/usr/sbin/mariadbd")

CONFIG = """<?php
define( 'DB_NAME', 'lab' );
define( 'DB_USER', 'root' );
define( 'DB_PASSWORD', '' );
define( 'DB_HOST', 'localhost:' . dirname( __DIR__ ) . '/db.sock' );
define( 'WP_HOME', getenv( 'LAB_ADDRESS' ) );
define( 'WP_SITEURL', WP_HOME );
define( 'WP_HTTP_BLOCK_EXTERNAL', true );
define( 'DISABLE_WP_CRON', true );
define( 'AUTOMATIC_UPDATER_DISABLED', true );
$table_prefix = 'wp_';
defined( 'ABSPATH' ) || define( 'ABSPATH', __DIR__ . '/' );
require_once ABSPATH . 'wp-settings.php';
"""
# WP_HTTP_BLOCK_EXTERNAL still lets WordPress call itself and localhost, and does not cover mail.
SILENCE = """<?php
add_filter( 'pre_http_request', fn() => new WP_Error( 'lab', 'The lab sends no requests.' ) );
add_filter( 'pre_wp_mail', '__return_false' );
"""


def missing():
    return [name for name in PROGRAMS if not shutil.which(name)] + ([] if PACKAGED.is_dir() else ["wordpress"])


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@contextmanager
def running(command, log, address, **options):
    """A server of our own, from when it accepts connections until the block ends."""
    with log.open("ab") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, **options)
    try:
        deadline = time.monotonic() + 60
        while True:
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            with socket.socket(socket.AF_UNIX if isinstance(address, str) else socket.AF_INET) as client:
                if client.connect_ex(address) == 0:
                    break
            time.sleep(0.05)
        yield
    finally:
        process.terminate()
        process.wait(60)


@contextmanager
def database(folder):
    """It listens on a socket in `folder` alone, which only this user can enter."""
    own = ["--no-defaults", f"--datadir={folder}/db", f"--user={getpass.getuser()}", "--innodb-log-file-size=8M"]
    run("mariadb-install-db", *own, "--auth-root-authentication-method=normal", "--skip-test-db")
    address = f"{folder}/db.sock"
    with running(["/usr/sbin/mariadbd", *own, f"--socket={address}", "--skip-networking"], folder / "db.log", address):
        run("mariadb", "--no-defaults", f"--socket={address}", "--user=root", "--execute=CREATE DATABASE lab")
        yield


class Site:
    def __init__(self, folder, plugins):
        self.root = folder / "site"
        self.plugins = self.root / "wp-content/plugins"
        self.password = secrets.token_hex(12)
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            self.port = free.getsockname()[1]
        self.address = f"http://127.0.0.1:{self.port}"
        self._environment = {"LAB_ADDRESS": self.address, "LAB_PASSWORD": self.password}
        # Debian's links are relative, so they are resolved here; its .htaccess and wp-config.php belong to /etc.
        left_out = shutil.ignore_patterns(".htaccess", "wp-config.php", "languages", "js")
        shutil.copytree(
            PACKAGED,
            self.root,
            ignore=lambda at, names: left_out(at, names) | {name for name in names if not Path(at, name).exists()},
        )
        shutil.copytree(plugins, self.plugins, dirs_exist_ok=True)
        (self.root / "wp-config.php").write_text(CONFIG)
        (self.root / "wp-content/mu-plugins").mkdir()
        (self.root / "wp-content/mu-plugins/silence.php").write_text(SILENCE)

    def install(self):
        self.php(
            """require_once ABSPATH . 'wp-admin/includes/upgrade.php';
            wp_install( 'Lab', 'admin', 'admin@lab.example', false, '', getenv( 'LAB_PASSWORD' ) );
            wp_create_user( 'subscriber', getenv( 'LAB_PASSWORD' ), 'subscriber@lab.example' );""",
            before="define( 'WP_INSTALLING', true );",
        )

    def php(self, code, before=""):
        """Runs code inside WordPress, and gives what it returns."""
        script = f"{before} require 'wp-load.php'; echo json_encode( ( function () {{ {code} }} )() );"
        return json.loads(run(shutil.which("php"), "-r", script, cwd=self.root, env=self._environment))

    def serving(self):
        command = [shutil.which("php"), "-d", "opcache.enable=0", "-S", f"127.0.0.1:{self.port}", "-t", self.root]
        return running(command, self.root.parent / "php.log", ("127.0.0.1", self.port), env=self._environment)
