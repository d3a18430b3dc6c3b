from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlmodel import select

from heldout import clock
from heldout.errors import NotFoundError
from heldout.records.accounts import site_join_code
from heldout.records.tables import Credential, User
from heldout.services import login, operator, signup
from support.sites import PASSWORD

pytestmark = pytest.mark.both_databases


def sign_up(client, name="learner", password=PASSWORD, headers=None, **more):
    body = {"name": name, "password": password, **more}
    return client.post("/api/v1/signup", json=body, headers=headers)


def log_in(client, name="learner", password=PASSWORD, address="192.0.2.1"):
    """From an address as a proxy on loopback would report it."""
    body = {"name": name, "password": password}
    return client.post("/api/v1/login", json=body, headers={"x-forwarded-for": address})


def test_signing_up_starts_a_session_that_signing_out_ends(live):
    browser = live.client()
    cookie = sign_up(browser).headers["set-cookie"].lower()
    assert "httponly" in cookie and "samesite=lax" in cookie and "secure" not in cookie
    assert browser.api("/me")["role"] == "learner"
    stolen = live.client()
    stolen.cookies.update(browser.cookies)
    browser.delete("/api/v1/session")
    assert stolen.get("/api/v1/me").status_code == 401


def test_names_that_differ_by_case_spaces_or_unicode_form_are_one_name(live):
    assert sign_up(live.client(), "Café One").status_code == 201
    for twin in ("CAFÉ ONE", " café  one ", "Cafe\u0301 One", "Ｃafé\u00a0One", "caféone"):
        assert sign_up(live.client(), twin).status_code == 409
        assert log_in(live.visitor, twin).json()["user"] == "Café One"


def test_a_name_cannot_hide_characters_or_carry_markup(live):
    for name in (
        "",
        "a" * 65,
        "=1+1",
        "<b>x",
        "a\x1b[2J",
        "a\u200b",
        "a\u202eb",
        "a\u3164",
        "a\ufe0f",
    ):
        assert sign_up(live.client(), name).status_code == 422, ascii(name)


def test_parallel_sign_ups_make_one_account(live):
    with ThreadPoolExecutor(6) as pool:
        statuses = pool.map(
            lambda client: sign_up(client).status_code, [live.client() for _ in range(6)]
        )
    assert sorted(statuses) == [201] + [409] * 5


def test_passwords_and_tokens_are_stored_only_as_hashes(live):
    learner = live.user()
    with live.site.database.read() as session:
        [user] = session.exec(select(User))
        stored = repr([user, *session.exec(select(Credential))])
    assert user.password_hash.startswith("$argon2id$")
    assert PASSWORD not in stored and learner.token not in stored


def test_a_token_can_be_revoked_by_its_owner_alone(live):
    learner = live.user()
    [token] = learner.api("/tokens")
    assert live.user("other").delete(f"/api/v1/tokens/{token['id']}").status_code == 404
    assert learner.delete(f"/api/v1/tokens/{token['id']}").status_code == 204
    assert "revoked" in learner.get("/api/v1/me").json()["detail"]


def test_guessing_is_throttled_without_locking_out_a_class_behind_one_address(live, monkeypatch):
    live.user(), live.user("other")
    with ThreadPoolExecutor(12) as pool:
        statuses = pool.map(lambda _: log_in(live.visitor, password="wrong").status_code, range(12))
    assert sorted(statuses) == [401] * 8 + [429] * 4
    assert log_in(live.visitor).status_code == 429
    assert log_in(live.visitor, "other").status_code == 200
    assert log_in(live.visitor, address="192.0.2.2").status_code == 200
    later = clock.now() + timedelta(minutes=6)
    monkeypatch.setattr(clock, "now", lambda: later)
    assert log_in(live.visitor).status_code == 200


def test_guessing_from_many_addresses_is_throttled_too(live):
    statuses = [log_in(live.visitor, address=f"192.0.2.{host}").status_code for host in range(41)]
    assert statuses == [401] * 40 + [429]


def test_the_setup_link_makes_one_instructor(live):
    first, second = signup.issue_setup_link(live.site), signup.issue_setup_link(live.site)
    assert signup.create_first_instructor(live.site, first, "teacher", PASSWORD).is_instructor
    for secret in (first, second, "a guess"):
        with pytest.raises(NotFoundError):
            signup.create_first_instructor(live.site, secret, "other", PASSWORD)
    assert signup.issue_setup_link(live.site) is None


def test_a_reset_link_works_once_and_shuts_out_whoever_held_the_account(live):
    learner, browser = live.user(), live.client()
    browser.post("/api/v1/session", json={"name": "learner", "password": PASSWORD})
    link = operator.issue_password_link(live.site.database, "learner")
    assert live.client(token=link).get("/api/v1/me").status_code == 401
    login.use_password_link(live.site, link, "a new password")
    assert [each.get("/api/v1/me").status_code for each in (learner, browser)] == [401, 401]
    assert log_in(live.visitor, password="a new password").status_code == 200
    with pytest.raises(NotFoundError):
        login.use_password_link(live.site, link, "another password")


@pytest.mark.parametrize(
    ("settings", "headers"),
    [
        ({"host": "0.0.0.0"}, {}),
        ({"public_url": "https://heldout.example"}, {}),
        ({}, {"x-forwarded-for": "192.0.2.1"}),
        ({}, {"host": "heldout.example"}),
        ({}, {"origin": "https://heldout.example", "sec-fetch-site": "same-origin"}),
    ],
)
def test_beyond_loopback_sign_up_needs_the_join_code(start_site, settings, headers):
    live = start_site(**settings)
    for guess in ("", "-", "wrong"):
        refusal = sign_up(live.client(), headers=headers, join_code=guess)
        assert refusal.status_code == 403 and "join code" in refusal.json()["detail"]
    with live.site.database.write() as session:
        code = site_join_code(session)
    assert sign_up(live.client(), headers=headers, join_code=f" {code.upper()}").status_code == 201
