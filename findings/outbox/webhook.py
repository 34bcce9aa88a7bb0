"""One call of the operator's webhook, signed as the Standard Webhooks specification describes."""

import base64
import binascii
import hashlib
import hmac
import time
from contextlib import suppress

import httpx
from django.conf import settings

from findings.models.outbox import Notice
from findings.outbox.enqueue import call_body
from findings.outbox.errors import DeliveryFailed, ServerUnreachable
from verifier.unencrypted import is_encrypted

_TIMEOUT = 10


def signature(secret: str, call_id: str, timestamp: int, body: bytes) -> str:
    key = secret.encode()
    if secret.startswith("whsec_"):
        with suppress(binascii.Error):
            key = base64.b64decode(secret.removeprefix("whsec_") + "==")
    return "v1," + base64.b64encode(hmac.digest(key, f"{call_id}.{timestamp}.".encode() + body, "sha256")).decode()


def open_client() -> httpx.Client:
    return httpx.Client(
        timeout=_TIMEOUT,
        follow_redirects=False,
        headers={"User-Agent": "Proofdesk"},
        trust_env=is_encrypted(settings.PROOFDESK_WEBHOOK_URL),
    )


def send_call(client: httpx.Client, notice: Notice) -> None:
    body, now = call_body(notice), int(time.time())
    call_id = "msg_" + hashlib.sha256(notice.text.encode()).hexdigest()[:32]
    headers = {
        "Content-Type": "application/json",
        "webhook-id": call_id,
        "webhook-timestamp": str(now),
        "webhook-signature": signature(settings.PROOFDESK_WEBHOOK_SECRET, call_id, now, body),
    }
    try:
        # Streamed, so that the reply's body is never read.
        with client.stream("POST", settings.PROOFDESK_WEBHOOK_URL, content=body, headers=headers) as reply:
            status = reply.status_code
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise ServerUnreachable(f"The webhook could not be reached: {type(error).__name__}.") from error
    if not 200 <= status < 300:
        failure = ServerUnreachable if status == 429 or status > 501 else DeliveryFailed
        raise failure(f"The webhook answered {status}.")
