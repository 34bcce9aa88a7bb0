import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        method, path, _ = self.requestline.split()
        self.server.seen.append(SimpleNamespace(method=method, path=path, headers=self.headers, body=body))
        status, content, headers = (*self.server.pages.get(path, (200, "")), {})[:3]
        with suppress(OSError):
            if status:  # Otherwise the content is the raw reply.
                self.send_response_only(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
            for chunk in [content] if isinstance(content, str | bytes) else content:
                self.wfile.write(chunk.encode() if isinstance(chunk, str) else chunk)

    do_GET = do_POST = answer


@pytest.fixture
def serve():
    """Starts a loopback site from {path: (status, content[, headers])}."""
    servers = []

    def start(pages=()):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.pages, server.seen, server.address = dict(pages), [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def closed():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
