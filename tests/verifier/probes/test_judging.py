import html
import json
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verifier.probes.judging import judge_reply
from verifier.probes.marker_encodings import contains_marker
from verifier.probes.probe import Probe
from verifier.probes.reply import ProbeReply


def judged(status, body, held_if=("restricted", "blocked", "not allowed", "-1"), **more):
    probe = Probe(number=1, path="/", reproduced_if="CANARY <7/é>", held_if=held_if)
    return judge_reply(probe, ProbeReply(status=status, body=body, **more))


@pytest.mark.parametrize("status", [200, 302, 403, 404, 500])
def test_the_marker_wins_whatever_the_status_and_over_a_refusal(status):
    assert judged(status, "blocked CANARY <7/é>")[0] == "reproduced"


@pytest.mark.parametrize(
    "body",
    [
        "CANARY &lt;7/&eacute;&gt;",
        "CANARY&#32;&#060;7&#x2F;&#xe9;&gt;",
        r"CANARY \u003C7\/\u00e9\u003e",
        "CANARY+%3c7%2F%C3%A9%3E",
        r"CANARY \u0026lt;7\/\u00e9\u0026gt;",
        "CANARY%2520%253C7/%25C3%25A9%253E",
    ],
)
def test_an_encoded_marker_counts(body):
    assert judged(200, body)[0] == "reproduced"


@settings(max_examples=40)
@given(st.text("a \\\"'/<&%+é😀\n){1,", min_size=1, max_size=8).filter(str.strip))
def test_any_marker_is_found_after_any_encoding(marker):
    for encode in (html.escape, json.dumps, quote, quote_plus, lambda text: json.dumps(html.escape(text))):
        assert contains_marker(marker, f"before {encode(marker)} after")


@pytest.mark.parametrize("marker", ["", " ", "canary", "CANARY-8", "C.NARY"])
def test_a_blank_or_different_marker_is_not_found(marker):
    assert not contains_marker(marker, "a CANARY-7")


@pytest.mark.parametrize("status", [302, 400, 404, 405, 407, 413, 422, 429, 500, 503])
def test_a_request_that_may_not_have_reached_the_control_is_inconclusive_even_with_a_refusal(status):
    assert judged(status, "blocked")[0] == "inconclusive"


def test_a_refusal_that_was_cut_short_is_inconclusive():
    assert judged(403, "blocked", failure="The request timed out") == ("inconclusive", "The request timed out.")


def test_an_error_envelope_holds_only_if_it_is_the_stated_refusal():
    assert judged(200, '{"success": false, "data": "database down"}') == (
        "inconclusive",
        "HTTP 200 holds an error that is not the stated refusal.",
    )
    assert judged(200, '{"success": false, "data": "You are not allowed."}')[0] == "control_held"


@pytest.mark.parametrize("status", [401, 403])
def test_401_and_403_hold_with_no_stated_refusal(status):
    assert judged(status, "", held_if=())[0] == "control_held"


@pytest.mark.parametrize(
    "body",
    [
        "Access RESTRICTED.",
        "You are not\n   allowed",
        "You are <b>not</b> allowed",
        "not&nbsp;allowed",
        r'{"message": "Sorry.\nBlocked"}',
        "You are not signed in, access blocked",
        "not signed in and blocked",
        "<h1>No entry</h1><p>Blocked</p>",
        "It was not blocked before. Now it is blocked.",
        '{"blocked": true}',
        "Blocked: no permission",
        "-1",
    ],
)
def test_a_stated_refusal_holds(body):
    assert judged(200, body)[0] == "control_held"


@pytest.mark.parametrize(
    "body",
    [
        "unrestricted",
        "un-restricted",
        "blocked_count",
        "no longer blocked",
        "no longer <strong>blocked</strong>",
        "not currently being blocked",
        "It isn&#039;t blocked",
        r"It isn\u2019t blocked",
        "never restricted",
        '{"blocked": false}',
        "utf-1 -10",
        "&#" + "9" * 5000,
        '{"a":' * 5000,
        "",
    ],
    ids=lambda body: body[:30],
)
def test_part_of_a_word_a_negated_refusal_or_anything_else_is_inconclusive(body):
    assert judged(200, body)[0] == "inconclusive"


@pytest.mark.parametrize("body", ["API rate limit exceeded", "CSRF verification failed."])
def test_a_403_for_another_obstacle_is_no_refusal_unless_the_probe_states_it(body):
    assert (judged(403, body)[0], judged(403, body, held_if=(body,))[0]) == ("inconclusive", "control_held")
