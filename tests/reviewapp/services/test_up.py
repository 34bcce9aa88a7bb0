import os
import re
import signal
import socket
import sys

import httpx
import pytest

from tests.support.installation import CHECKOUT, PATIENCE, Installation, eventually

pytestmark = pytest.mark.slow


def serves(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def port_of(up):
    return int(re.search(r"running at http://127.0.0.1:(\d+)", up.log.read_text())[1])


def test_up_serves_from_a_long_home_and_sigterm_stops_all_that_it_started():
    with Installation(home="a long name with spaces and a ' quote/" * 4) as installation:
        up = installation.up()
        port = port_of(up)
        assert httpx.get(f"http://127.0.0.1:{port}/healthz", trust_env=False).json() == {"status": "ok"}
        assert "already running" in installation.run("up", "--port=0", status=2)
        assert "Stop it first" in installation.run("down", status=2)
        up.send_signal(signal.SIGTERM)
        assert (up.wait(PATIENCE), installation.cluster.pid(), serves(port)) == (0, None, False)
        assert not any(mark in up.log.read_text() for mark in ("{", "Traceback")), up.log.read_text()


def test_a_taken_port_is_named_before_anything_starts():
    with Installation() as installation, socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert installation.run("up", f"--port={port}", status=2).startswith(f"error: Port {port} is already in use.")
        assert not installation.home.cluster.exists()


@pytest.mark.faults
def test_commands_that_start_at_once_in_a_new_home_all_work():
    with Installation() as installation:
        names = ("ann", "bob", "cyd")
        started = [installation.start("user", "add", name, "--project=shop", "--role=viewer") for name in names]
        assert [each.wait(PATIENCE) for each in started] == [0, 0, 0], [each.log.read_text() for each in started]
        count = "from findings.models import Membership; print(Membership.objects.count())"
        django = installation.spawn([sys.executable, CHECKOUT / "manage.py", "shell", "--no-imports", "-c", count])
        assert (django.wait(PATIENCE), django.log.read_text()) == (0, "4\n")
        assert "has stopped" in installation.run("down")


@pytest.mark.faults
def test_up_restarts_a_killed_database_and_leaves_no_server_behind_when_it_is_killed_itself():
    with Installation() as installation:
        up = installation.up()
        port, first = port_of(up), installation.cluster.pid()
        os.kill(first, signal.SIGKILL)
        eventually(lambda: installation.cluster.pid() not in (None, first), "PostgreSQL is started again")
        health = f"http://127.0.0.1:{port}/healthz"
        eventually(lambda: httpx.get(health, trust_env=False).status_code == 200, "it is healthy")
        up.kill()
        eventually(lambda: not serves(port), "the port is free")
        assert port_of(installation.up(f"--port={port}")) == port
