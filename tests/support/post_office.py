"""A real mail server and a real webhook receiver, on loopback."""

import asyncio
import base64
import email
import email.policy
import hmac
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from aiosmtpd.smtp import SMTP

SECRET = "a test secret of enough length"


class PostOffice:
    def __init__(self):
        self.mails, self.calls, self.ids = [], [], []
        self.status, self.unknown_addresses = 204, set()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.unknown_addresses:
            return "550 no such mailbox"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def hear(self, headers, body):
        """Checks the signature the way the manual tells a receiver to."""
        signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
        expected = "v1," + base64.b64encode(hmac.digest(SECRET.encode(), signed, "sha256")).decode()
        if not hmac.compare_digest(expected, headers["webhook-signature"]):
            return 401
        self.ids.append(headers["webhook-id"])
        if self.status < 300:
            self.calls.append(json.loads(body))
        return self.status

    def collect(self):
        """What came since last time: each mail's mailbox and subject, and each call's type."""
        mails = sorted((mail["To"].split("@")[0], mail["Subject"]) for mail in self.mails)
        calls = [call["type"] for call in self.calls]
        self.mails, self.calls = [], []
        return mails, calls


@pytest.fixture
def post_office(settings):
    office = PostOffice()

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            self.send_response(office.hear(self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        def log_message(self, *arguments):
            pass

    loop, web = asyncio.new_event_loop(), HTTPServer(("127.0.0.1", 0), Receiver)
    threads = [threading.Thread(target=loop.run_forever), threading.Thread(target=web.serve_forever, args=[0.01])]
    for thread in threads:
        thread.start()
    starting = loop.create_server(lambda: SMTP(office, hostname="localhost", loop=loop), "127.0.0.1", 0)
    smtp = asyncio.run_coroutine_threadsafe(starting, loop).result()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = smtp.sockets[0].getsockname()
    settings.PROOFDESK_WEBHOOK_URL = f"http://127.0.0.1:{web.server_port}/hook"
    settings.PROOFDESK_WEBHOOK_SECRET = SECRET
    yield office
    loop.call_soon_threadsafe(smtp.close)
    loop.call_soon_threadsafe(loop.stop)
    web.shutdown()
    for thread in threads:
        thread.join()
    web.server_close()
    loop.close()
