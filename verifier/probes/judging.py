"""The four ordered rules that turn a reply into a result. A reason never quotes the reply."""

import json
import re
from urllib.parse import unquote_plus

from verifier.probes.marker_encodings import contains_marker
from verifier.probes.probe import Probe
from verifier.probes.refusal_phrases import stated_refusals
from verifier.probes.reply import ProbeReply
from verifier.probes.vocabulary import ProbeVerdict
from verifier.text import shorten

_ANOTHER_OBSTACLE = re.compile(
    r"(?i)rate limit|too many requests|csrf (?:verification failed|token (?:missing|mismatch))"
)


def judge_reply(probe: Probe, reply: ProbeReply) -> tuple[ProbeVerdict, str]:
    status = reply.status or 0
    if contains_marker(probe.reproduced_if, reply.body) or contains_marker(probe.reproduced_if, reply.rest):
        return ProbeVerdict.REPRODUCED, f"The marker is in the reply (HTTP {status})."

    if reply.failure:
        return ProbeVerdict.INCONCLUSIVE, f"{reply.failure}."
    if status == 404:
        return ProbeVerdict.INCONCLUSIVE, "HTTP 404: the probe may have missed its endpoint."
    if status >= 500:
        return ProbeVerdict.INCONCLUSIVE, f"HTTP {status}: the target failed, which is not a refusal."
    if reply.throttled:
        return ProbeVerdict.INCONCLUSIVE, f"HTTP {status} asks to try again later, which is not a refusal."
    if reply.redirected_away:
        return (
            ProbeVerdict.INCONCLUSIVE,
            f"HTTP {status} redirects to another host, port or scheme, and was not followed.",
        )

    if status in (401, 403) and _ANOTHER_OBSTACLE.search(reply.body, 0, 4000) and not _own_refusal(probe, reply):
        return (
            ProbeVerdict.INCONCLUSIVE,
            f"HTTP {status} is for a rate limit or a missing token, and not the stated refusal.",
        )
    if status in (401, 403):
        return ProbeVerdict.CONTROL_HELD, f"The target refused with HTTP {status}."
    if not 200 <= status < 300:
        return ProbeVerdict.INCONCLUSIVE, f"HTTP {status}: the request may not have reached the control."
    if refusal := _own_refusal(probe, reply):
        return ProbeVerdict.CONTROL_HELD, f'The reply states the refusal "{shorten(refusal, 80)}" (HTTP {status}).'

    if status == 200 and _is_error_envelope(reply.body):
        return ProbeVerdict.INCONCLUSIVE, "HTTP 200 holds an error that is not the stated refusal."
    return ProbeVerdict.INCONCLUSIVE, f"HTTP {status} holds neither the marker nor a stated refusal."


def _own_refusal(probe: Probe, reply: ProbeReply) -> str:
    """A refusal that the target says itself: not in the text of a script, and not as an echo of the request."""
    if reply.content_type.endswith(("script", "/css")):
        return ""
    sent = unquote_plus(" | ".join([probe.path, probe.body or "", *probe.headers.values()]))
    echoed = stated_refusals(probe.held_if, re.sub("[<>]", " ", sent))
    return next((each for each in stated_refusals(probe.held_if, reply.body) if each not in echoed), "")


def _is_error_envelope(body: str) -> bool:
    try:
        value = json.loads(body) if body.lstrip().startswith("{") else {}
    except (ValueError, RecursionError):
        return False
    return bool(
        value.get("error")
        or value.get("errors")
        or any(value.get(field) is False for field in ("success", "ok"))
        or value.get("status") in ("error", "fail", "failed")
    )
