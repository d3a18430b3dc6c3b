import csv
import io

import pytest

from heldout.terminal import printable
from heldout.web.downloads import csv_download, download
from support.sites import PASSWORD
from support.solutions import PASSING

LOGIN = {"name": "learner", "password": PASSWORD}


@pytest.mark.parametrize(
    "headers",
    [
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
        {"origin": "https://elsewhere.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"origin": ""},
    ],
)
def test_another_site_cannot_act_with_a_users_cookie(live, headers):
    learner, browser = live.user(), live.client()
    assert browser.post("/api/v1/session", json=LOGIN, headers=headers).status_code == 403
    browser.post("/api/v1/session", json=LOGIN)
    assert browser.offer(PASSING, headers=headers).status_code == 403
    assert learner.api("/submissions") == []
    assert browser.offer(PASSING, headers={"origin": live.url}).status_code == 200


def test_every_answer_carries_a_strict_content_policy(live):
    for path in ("/", "/challenges/noisy-quadratic", "/nowhere", "/api/v1/challenges", "/%00"):
        headers = live.visitor.get(path).headers
        policy = headers["content-security-policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy and "http" not in policy
        assert (headers["x-content-type-options"], headers["cache-control"]) == (
            "nosniff",
            "no-store",
        )


def test_behind_a_tls_proxy_cookies_are_secure_and_the_public_origin_is_ours(live):
    live.user()
    proxied = {
        "x-forwarded-proto": "https",
        "host": "heldout.example",
        "origin": "https://heldout.example",
    }
    answer = live.client().post("/api/v1/session", json=LOGIN, headers=proxied)
    assert answer.status_code == 200
    assert "Secure" in answer.headers["set-cookie"]
    assert "max-age" in answer.headers["strict-transport-security"]


def test_the_public_url_is_enough_for_a_proxy_that_forwards_nothing(start_site):
    live = start_site(public_url="https://heldout.example")
    live.user()
    answer = live.client().post(
        "/api/v1/session", json=LOGIN, headers={"origin": "https://heldout.example"}
    )
    assert "Secure" in answer.headers["set-cookie"]


def test_forwarding_headers_from_an_untrusted_peer_are_ignored(start_site):
    live = start_site(trusted_proxies="192.0.2.1")
    answer = live.visitor.get("/healthz", headers={"x-forwarded-proto": "https"})
    assert "strict-transport-security" not in answer.headers


def test_text_stays_text_in_a_spreadsheet():
    body = csv_download([["=1+1", " @x", "-2+3", -2.5, 'a,"b"\n']], "x.csv").body
    [row] = csv.reader(io.StringIO(body.decode("utf-8-sig")))
    assert row == ["'=1+1", "' @x", "'-2+3", "-2.5", 'a,"b"\n']


def test_text_stays_text_in_a_header():
    header = download(b"", 'a"\r\nb é.csv', "text/csv").headers["content-disposition"]
    assert header == "attachment; filename*=UTF-8''a%22%0D%0Ab%20%C3%A9.csv"


def test_text_stays_text_in_a_terminal():
    assert printable("a\x1b[2J\rb\u202e\x9b\té\r\n") == "a\\x1b[2J\\rb\\u202e\\x9b\té\n"


def test_a_fault_of_ours_is_a_plain_answer_that_gives_nothing_away(live, monkeypatch):
    def broken(*_):
        raise RuntimeError("internal detail")

    monkeypatch.setattr(live.site.library, "listings", broken)
    for path in ("/", "/api/v1/challenges"):
        answer = live.client().get(path)
        assert answer.status_code == 500 and "content-security-policy" in answer.headers
        assert "Heldout failed" in answer.text and "internal detail" not in answer.text
