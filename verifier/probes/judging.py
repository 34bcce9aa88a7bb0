"""The four ordered rules that turn a reply into a result. A reason never quotes the reply."""

import json

from verifier.probes.marker_encodings import appears
from verifier.probes.probe import Probe
from verifier.probes.refusal_phrases import stated_refusal
from verifier.probes.reply import Reply
from verifier.probes.vocabulary import Result
from verifier.text import shorten


def judge(probe: Probe, reply: Reply) -> tuple[Result, str]:
    status = reply.status or 0
    if appears(probe.reproduced_if, reply.body) or appears(probe.reproduced_if, reply.rest):
        return Result.REPRODUCED, f"The marker is in the reply (HTTP {status})."

    if reply.failure:
        return Result.INCONCLUSIVE, f"{reply.failure}."
    if status == 404:
        return Result.INCONCLUSIVE, "HTTP 404: the probe may have missed its endpoint."
    if status >= 500:
        return Result.INCONCLUSIVE, f"HTTP {status}: the target failed, which is not a refusal."
    refusal = stated_refusal(probe.held_if, reply.body)
    if status == 200 and refusal is None and _is_error_envelope(reply.body):
        return Result.INCONCLUSIVE, "HTTP 200 holds an error that is not the stated refusal."

    if status in (401, 403):
        return Result.CONTROL_HELD, f"The target refused with HTTP {status}."
    if refusal is not None:
        return Result.CONTROL_HELD, f'The reply states the refusal "{shorten(refusal, 80)}" (HTTP {status}).'

    if reply.left_target:
        return Result.INCONCLUSIVE, f"HTTP {status} redirects to another host, port or scheme, and was not followed."
    return Result.INCONCLUSIVE, f"HTTP {status} holds neither the marker nor a stated refusal."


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
