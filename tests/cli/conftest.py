"""Fixtures: the real `heldout` executable, and small servers to stand between it and a site."""

import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support.computers import Computer


@pytest.fixture
def computer(tmp_path):
    return Computer(tmp_path / "home")


@pytest.fixture
def learner(live, computer):
    """The account that `computer` is set up for, by its environment."""
    person = live.user()
    computer.use(live.url, person.token)
    return person


class Request(BaseHTTPRequestHandler):
    def handle_any(self):
        self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.requests.append(self)
        self.server.respond(self)

    do_GET = do_POST = do_PUT = do_DELETE = handle_any

    def answer(self, status, content=b"", headers=None):
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.send_header("content-length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def pass_to(self, live):
        headers = dict(self.headers)
        return live.visitor.request(self.command, self.path, content=self.body, headers=headers)

    def relay(self, live):
        response = self.pass_to(live)
        kind = {"content-type": response.headers.get("content-type", "")}
        self.answer(response.status_code, response.content, kind)

    def log_message(self, *_):
        pass


@pytest.fixture
def start_server():
    """Starts a loopback server. Where `respond(request)` gives no answer, the connection drops."""
    with ExitStack() as stack:

        def start(respond, tls=None):
            server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Request))
            if tls:
                server.socket = tls.wrap_socket(server.socket, server_side=True)
            server.respond, server.requests = respond, []
            server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
            threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield start
