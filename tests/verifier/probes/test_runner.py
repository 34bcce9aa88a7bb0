import gzip
import itertools
import time

import pytest

from verifier.errors import BadInput
from verifier.probes.probe import Probe
from verifier.probes.runner import run_probes
from verifier.probes.target import read_target
from verifier.probes.vocabulary import ProbeKind

MB = 1024 * 1024


def probe(number=1, **fields):
    return Probe(number=number, **{"path": "/", "reproduced_if": "CANARY", **fields})


def run(address, environment=None, seconds=10, **fields):
    (result,) = run_probes([probe(**fields)], read_target(address), environment or {}, seconds).results
    return result


def test_the_request_is_sent_as_written_with_its_variables_filled(serve):
    site = serve()
    headers = {"Cookie": "${C}", "Content-Length": "999"}
    values = {"C": "s=1\r\n", "N": "${C}"}
    run(f"{site.address}/blog/", values, method="post", path="a/../é b?x=%2e", headers=headers, body="n=${N}&t=$${N}")
    (seen,) = site.seen
    assert (seen.method, seen.path, seen.body) == ("POST", "/blog/a/../%C3%A9%20b?x=%2e", "n=${C}&t=${N}")
    assert (seen.headers["Cookie"], seen.headers["Content-Type"]) == ("s=1", "application/x-www-form-urlencoded")


@pytest.mark.parametrize(
    ("fields", "value", "cause"),
    [
        ({"path": "/${V}"}, "", "need V from the environment"),
        ({"path": "/${V}"}, "\udc80", "not valid text"),
        ({"headers": {"Cookie": "${V}"}}, "a\r\nX: b", "line break"),
        ({"headers": {"Cookie": "${V}"}}, "a=CANARY", "carries its own marker"),
        ({"path": "/?q=%43ANARY"}, "", "carries its own marker"),
        ({"body": r'"\u0043ANARY"'}, "", "carries its own marker"),
        ({"reproduced_if": "127.0.0.1"}, "", "the target's address"),
        ({"reproduced_if": "proofdesk"}, "", "the runner's own headers"),
        ({"headers": {"host": "other.invalid"}}, "", "Host header"),
        ({"method": "CONNECT"}, "", "method"),
    ],
)
def test_one_unfit_probe_stops_all_from_being_sent(serve, fields, value, cause):
    site = serve()
    with pytest.raises(BadInput, match=cause):
        run_probes([probe(1), probe(2, **fields)], read_target(site.address), {"V": value})
    assert site.seen == []


def test_a_path_cannot_change_the_host(serve):
    site, other = serve(), serve()
    host = other.address.removeprefix("http://")
    for path in (f"//{host}/", f"@{host}/", f"\\\\{host}/"):
        run(site.address, path=path)
    with pytest.raises(BadInput, match="whole address"):
        run(site.address, {"P": other.address}, path="${P}")
    assert (len(site.seen), other.seen) == (3, [])


def test_a_proxy_in_the_environment_is_not_used(serve, monkeypatch):
    site, proxy = serve(), serve()
    for name in ("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, proxy.address)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    run(site.address)
    assert (len(site.seen), proxy.seen) == (1, [])


def test_a_redirect_to_another_site_is_not_followed(serve):
    other = serve({"/": (200, "CANARY")})
    site = serve({"/": (302, "", {"Location": other.address})})
    assert run(site.address).why == "HTTP 302 redirects to another host, port or scheme, and was not followed."
    assert other.seen == []


@pytest.mark.parametrize(
    "location", ["http://b.invalid/", "//b.invalid", "http://a.invalid@b.invalid/", "http://[", "https://a.invalid/"]
)
def test_only_the_same_scheme_host_and_port_count_as_the_target(location):
    target = read_target("http://a.invalid")
    assert (target.redirected("/", location), target.redirected("/", "http://A.invalid:80/x?y")) == (None, "/x?y")


@pytest.mark.parametrize(("status", "method", "body"), [(302, "GET", ""), (307, "POST", "a=1")])
def test_a_redirect_within_the_target_is_followed_as_a_browser_would(serve, status, method, body):
    site = serve({"/": (status, "", {"Location": "next"}), "/next": (200, "CANARY")})
    assert run(site.address, method="POST", body="a=1", headers={"Cookie": "s=1"}).outcome == "reproduced"
    assert (site.seen[1].method, site.seen[1].body, site.seen[1].headers["Cookie"]) == (method, body, "s=1")


@pytest.mark.parametrize("first", [(302, "CANARY", {"Location": "/in"}), (302, "", {"Location": "/in", "X": "CANARY"})])
def test_a_marker_that_leaks_before_a_redirect_counts(serve, first):
    assert run(serve({"/": first, "/in": (403, "")}).address).outcome == "reproduced"


def test_a_redirect_loop_ends(serve):
    site = serve({"/": (302, "", {"Location": "/"})})
    assert (run(site.address).why, len(site.seen)) == ("The target redirected more than 5 times.", 6)


def test_one_probes_cookie_does_not_reach_the_next(serve):
    site = serve({"/": (200, "", {"Set-Cookie": "admin=1"})})
    run_probes([probe(1), probe(2)], read_target(site.address), {})
    assert [seen.headers["Cookie"] for seen in site.seen] == [None, None]


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(("padding", "outcome"), [(10 * MB - 6, "reproduced"), (10 * MB - 5, "inconclusive")])
def test_exactly_ten_megabytes_are_read(serve, packed, padding, outcome):
    content = b"x" * padding + b"CANARY"
    page = (403, gzip.compress(content, 1), {"Content-Encoding": "gzip"}) if packed else (403, content)
    assert run(serve({"/": page}).address).outcome == outcome


def test_an_endless_reply_ends_at_the_limit(serve):
    assert "over the limit of 10 MB" in run(serve({"/": (200, itertools.repeat(b"x" * 65536))}).address).why


def drip(first):
    yield first
    while True:
        time.sleep(0.02)
        yield "x"


@pytest.mark.parametrize("first", ["HTTP/1.1 403 No\r\nX: ", "HTTP/1.1 403 No\r\n\r\n"])
def test_a_reply_that_drips_times_out(serve, first):
    assert run(serve({"/": (0, drip(first))}).address, seconds=0.2).why == "The request timed out."


@pytest.mark.parametrize(
    ("page", "outcome"),
    [
        ((200, "CANARY", {"Content-Length": "99"}), "reproduced"),
        ((200, "CANARY".encode("utf-16-le"), {"Content-Type": "text/plain; charset=utf-16le"}), "reproduced"),
        ((200, b"\xff CANARY", {"Content-Type": "text/plain; charset=utf-99"}), "reproduced"),
        ((403, "", {"Content-Length": "99"}), "inconclusive"),
        ((403, "not gzip", {"Content-Encoding": "gzip"}), "inconclusive"),
        ((403, "?", {"Content-Encoding": "br"}), "inconclusive"),
        ((0, "not HTTP\r\n\r\n"), "inconclusive"),
    ],
)
def test_an_odd_reply_can_show_the_marker_but_never_a_refusal(serve, page, outcome):
    assert run(serve({"/": page}).address).outcome == outcome


def test_a_closed_port_is_inconclusive(closed):
    result = run(closed)
    assert (result.outcome, result.why, result.status) == ("inconclusive", "No connection to the target.", None)


@pytest.mark.parametrize(
    "address",
    [
        "",
        "a.invalid",
        "ftp://a.invalid",
        "http://",
        "http://a..invalid",
        "http://a.invalid:99999",
        "http://u:pw@a.invalid/?q",
    ],
)
def test_a_bad_target_is_refused(address):
    with pytest.raises(BadInput, match="The target"):
        read_target(address)


def test_a_redirects_cookies_reach_the_probes_next_request(serve):
    site = serve(
        {
            "/": (
                302,
                "",
                {"Location": "/a", "Set-Cookie": "session=new; Secure", "set-cookie": "x=1; Path=/x"},
            ),
            "/a": (302, "", {"Location": "/b", "Set-Cookie": "old=; Max-Age=0"}),
        }
    )
    run_probes([probe(1, headers={"cookie": "session=first; old=1; mine=2"}), probe(2)], read_target(site.address), {})
    assert [seen.headers["Cookie"] for seen in site.seen][:4] == [
        "session=first; old=1; mine=2",
        "old=1; mine=2; session=new",
        "mine=2; session=new",
        None,
    ]


@pytest.mark.parametrize(
    ("path", "page", "outcome"),
    [
        ("/", (200, "You are not allowed."), "control_held"),
        ("/", (429, "You are not allowed."), "inconclusive"),
        ("/", (403, "You are not allowed.", {"Retry-After": "60"}), "inconclusive"),
        ("/", (200, 'say("not allowed")', {"Content-Type": "text/javascript; charset=utf-8"}), "inconclusive"),
        ("/?q=not+allowed", (200, "Results for: not allowed"), "inconclusive"),
    ],
)
def test_only_the_controls_own_refusal_holds(serve, path, page, outcome):
    asked = Probe(number=1, path=path, reproduced_if="CANARY", held_if=("not allowed",))
    assert run_probes([asked], read_target(serve({path: page}).address), {}).by_number == {1: outcome}


@pytest.mark.parametrize(("status", "outcome"), [(200, "inconclusive"), (403, "control_held")])
def test_a_phrase_that_the_allowed_request_gets_too_is_no_refusal(serve, status, outcome):
    footer = "<footer>Copying is not allowed.</footer>"
    site = serve({"/guest": (status, footer), "/admin": (200, f"CANARY {footer}")})
    probes = [
        Probe(number=1, path="/guest", reproduced_if="CANARY", held_if=("not allowed",)),
        Probe(number=2, kind=ProbeKind.MUST_BE_ALLOWED, path="/admin", reproduced_if="CANARY"),
    ]
    assert run_probes(probes, read_target(site.address), {}).by_number == {1: outcome, 2: "reproduced"}
