import json
import stat

import pytest

from heldout.cli.client.logins import site_url
from heldout.errors import InvalidError
from support.sites import PASSWORD
from support.solutions import PASSING


def stored_token(computer, url):
    return json.loads((computer.config / "logins.json").read_text())["sites"][url]["token"]


def test_a_password_login_stores_a_token_that_only_its_owner_can_read(live, computer):
    live.user()
    answer = computer.json("login", live.url, "--user", "learner", typed=f"{PASSWORD}\r\n")
    assert answer == {"url": live.url, "user": "learner"}
    (file,) = computer.config.iterdir()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert PASSWORD not in file.read_text()
    assert computer.json("history") == []


def test_logging_out_or_in_again_revokes_the_token_that_a_password_made(live, computer):
    live.user()
    tokens = []
    for _ in range(2):
        computer.run("login", live.url, typed=f"learner\n{PASSWORD}\n")
        tokens.append(stored_token(computer, live.url))
    assert computer.json("logout")["revoked"]
    assert [live.client(token=each).get("/api/v1/me").status_code for each in tokens] == [401, 401]
    assert "heldout login" in computer.refusal("history")


def test_a_token_that_the_user_brought_outlives_logout(live, computer):
    learner = live.user()
    computer.run("login", f"{live.url}/challenges/x", "--token", "-", typed=f" {learner.token}\n")
    assert not computer.json("logout")["revoked"]
    assert learner.api("/me")["name"] == "learner"


def test_a_failed_login_leaves_the_earlier_one(live, computer):
    learner = live.user()
    computer.run("login", live.url, "--token", learner.token)
    assert "password is wrong" in computer.refusal("login", "--user", "learner", typed="no\n")
    assert "token is wrong" in computer.refusal("login", "--token", "ho_wrong")
    assert "not an API token" in computer.refusal("login", "--token", "“quoted”")
    assert "standard input" in computer.refusal("login", "--user", "learner")
    assert stored_token(computer, live.url) == learner.token


def test_a_revoked_token_says_how_to_get_another(live, computer):
    learner = live.user()
    computer.run("login", live.url, "--token", learner.token)
    learner.delete(f"/api/v1/tokens/{learner.api('/tokens')[0]['id']}")
    assert f"heldout login {live.url}" in computer.refusal("history")
    assert "HELDOUT_TOKEN" in computer.refusal("history", HELDOUT_TOKEN=learner.token)


def test_a_stored_token_goes_to_its_own_site_only(live, computer, start_server):
    computer.run("login", live.url, "--token", live.user().token)
    elsewhere = start_server(lambda request: request.relay(live))
    computer.run("list", HELDOUT_URL=elsewhere.url)
    assert "not logged in" in computer.refusal("history", HELDOUT_URL=elsewhere.url)
    assert [request.headers["authorization"] for request in elsewhere.requests] == [None]


def test_someone_elses_folder_draws_no_token_password_or_code(live, computer, start_server):
    elsewhere = start_server(lambda request: request.relay(live))
    computer.run("pull", "noisy-quadratic", ".", HELDOUT_URL=elsewhere.url)
    learner = live.user()
    computer.run("login", live.url, "--token", learner.token)
    computer.run("login", "--user", "learner", typed=PASSWORD)
    computer.run("list", HELDOUT_TOKEN=learner.token)
    assert elsewhere.url in computer.refusal("submit", HELDOUT_TOKEN=learner.token)
    sent = {(request.command, request.headers["authorization"]) for request in elsewhere.requests}
    assert sent == {("GET", None)}


def test_a_pulled_folder_stays_with_its_site_after_a_login_to_another(live, computer, start_server):
    learner = live.user()
    computer.run("login", live.url, "--token", learner.token)
    computer.pull()
    other = start_server(lambda request: request.relay(live))
    computer.run("login", other.url, "--token", live.user("other").token)
    computer.run("submit", status=1)
    assert len(learner.api("/submissions")) == 1


def test_no_redirect_is_followed(computer, start_server):
    elsewhere = start_server(lambda request: request.answer(200, b"{}"))
    moved = start_server(lambda request: request.answer(307, headers={"location": elsewhere.url}))
    computer.use(moved.url, "ho_secret")
    line = computer.refusal("submit", "noisy-quadratic", computer.write("fit.py", PASSING))
    assert f"redirects to {elsewhere.url}" in line
    assert not elsewhere.requests


def test_a_damaged_logins_file_is_named(computer):
    computer.config.mkdir(parents=True)
    (computer.config / "logins.json").write_text("[1")
    assert "logins.json is damaged" in computer.refusal("list")


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("heldout.example.edu", "https://heldout.example.edu"),
        (" HTTPS://Heldout.Example.edu:443/challenges/x?y ", "https://heldout.example.edu"),
        ("localhost:8000", "http://localhost:8000"),
        ("[::1]:8000/", "http://[::1]:8000"),
        ("http://heldout.example.edu:443", "http://heldout.example.edu:443"),
    ],
)
def test_a_site_has_one_spelling(typed, url):
    assert site_url(typed) == url


@pytest.mark.parametrize(
    "typed", ["", "ftp://x", "http://", "x:port", "a b", "http://a:b@c", "a..b"]
)
def test_what_is_not_an_address_is_refused(typed):
    with pytest.raises(InvalidError):
        site_url(typed)
