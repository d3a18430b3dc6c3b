"""Sites that are down, slow, cut off or not what they seem."""

import json
import signal
import socket
import ssl
import subprocess
import threading

import pytest

from support.sites import eventually
from support.solutions import PASSING

SUBMIT = ("submit", "noisy-quadratic", "fit.py")


@pytest.fixture
def through(live, learner, computer, start_server):
    """Puts a proxy between the computer and the site."""

    def start(respond):
        proxy = start_server(respond)
        computer.use(proxy.url, learner.token)
        computer.write("fit.py", PASSING)
        return proxy

    return start


def test_a_retry_after_a_dropped_connection_submits_once(live, learner, computer, through):
    def respond(request):
        match len(proxy.requests):
            case 1:
                request.pass_to(live)
            case 2:
                request.pass_to(live)
                request.answer(502, b"<h1>Bad gateway</h1>")
            case _:
                request.relay(live)

    proxy = through(respond)
    result = computer.json(*SUBMIT)
    assert (result["points"], result["attempts_left"]) == (25, 49)
    assert len(learner.api("/submissions")) == 1


def test_repeating_an_interrupted_command_submits_once(live, learner, computer, through):
    interrupted = threading.Event()

    def respond(request):
        if interrupted.is_set():
            request.relay(live)
        else:
            request.pass_to(live)
            interrupted.wait(60)

    through(respond)
    with computer.start(*SUBMIT, "--json") as process:
        (first,) = eventually(lambda: learner.api("/submissions"))
        process.send_signal(signal.SIGINT)
        assert "safe to repeat" in json.loads(process.communicate()[0])["error"]
    assert process.returncode == 130
    interrupted.set()
    assert computer.json(*SUBMIT)["id"] == first["id"]
    assert computer.json(*SUBMIT)["id"] != first["id"]


def test_repeating_a_command_that_gave_up_submits_once(live, learner, computer, through):
    proxy = through(lambda request: request.pass_to(live))
    assert "safe to repeat" in computer.refusal(*SUBMIT)
    proxy.respond = lambda request: request.relay(live)
    assert computer.json(*SUBMIT)["points"] == 25
    assert len(learner.api("/submissions")) == 1


@pytest.mark.parametrize(
    ("status", "content", "ending"),
    [
        (500, b"", "Submission 1.\n"),
        (200, b'{"attempts_left": 1, "attempts_reset_at": null}', "left; they do not reset.\n"),
    ],
)
def test_a_result_is_shown_whatever_is_known_of_attempts(
    live, computer, through, status, content, ending
):
    through(
        lambda request: (
            request.answer(status, content) if "progress" in request.path else request.relay(live)
        )
    )
    assert computer.run(*SUBMIT).stdout.endswith(ending)


def test_the_graders_own_fault_is_not_a_failure_to_pass(live, computer, through):
    def respond(request):
        result = request.pass_to(live).json() | {"status": "done", "verdict": "grader_fault"}
        request.answer(200, json.dumps(result).encode())

    through(respond)
    assert computer.json(*SUBMIT, status=2)["verdict"] == "grader_fault"


def test_an_unreachable_site_is_one_line(computer):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        assert f"Cannot reach {url} (Connection refused)" in computer.refusal("login", url)


@pytest.mark.parametrize("status", [200, 404])
def test_a_site_that_is_not_heldout_is_told_apart_before_the_password(
    computer, start_server, status
):
    portal = start_server(lambda request: request.answer(status, b"<h1>Guest network</h1>"))
    line = computer.refusal("login", portal.url, typed="learner\nsecret\n")
    assert "does not answer as a Heldout site" in line
    assert [request.command for request in portal.requests] == ["GET"]


def test_https_needs_a_trusted_certificate(live, learner, computer, start_server, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), *names], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    proxy = start_server(lambda request: request.relay(live), tls)
    computer.use(proxy.url, learner.token)
    computer.env["no_proxy"] = "127.0.0.1"
    assert "SSL_CERT_FILE" in computer.refusal("history")
    assert not proxy.requests
    assert computer.json("history", SSL_CERT_FILE=str(certificate)) == []
