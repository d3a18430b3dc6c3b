"""Pages and forms as plain HTTP."""

import html
import re

import pytest

from heldout.records.accounts import site_join_code
from heldout.records.tables import CredentialKind, State
from heldout.services import operator, publishing, signup
from heldout.services.login import identify
from heldout.web.pages.markdown import inline_markdown, markdown
from support.sites import PASSWORD

PAGE = "/challenges/noisy-quadratic"


def errors(response):
    """By field."""
    found = re.findall(r'<p class="error" id="(\w+)-note" role="alert">(.*?)</p>', response.text)
    return {field: html.unescape(message) for field, message in found}


def log_in(client, name="learner", password=PASSWORD, **more):
    return client.post("/login", data={"name": name, "password": password} | more)


def test_signing_in_leads_back_only_to_this_site(live):
    live.user()
    assert live.visitor.get("/profile?a=1").headers["location"] == "/login?next=%2Fprofile%3Fa%3D1"
    assert log_in(live.client(), next="/profile?a=1").headers["location"] == "/profile?a=1"
    for elsewhere in ("//a.test", "https://a.test", "/\\a.test", "/\t/a.test", "javascript:1", ""):
        assert log_in(live.client(), next=elsewhere).headers["location"] == "/"


def test_a_form_sent_after_the_login_expired_leads_back_to_its_page(live):
    response = live.visitor.post("/profile/tokens", headers={"referer": f"{live.url}/profile"})
    assert response.headers["location"] == "/login?next=%2Fprofile"


def test_a_wrong_password_keeps_the_name_and_not_the_password(live):
    live.user()
    response = log_in(live.visitor, password="not the password")
    assert response.status_code == 401 and list(errors(response)) == ["password"]
    assert 'value="learner"' in response.text and "not the password" not in response.text


def test_sign_up_shows_each_error_beside_its_field(start_site):
    live = start_site(signup="code")
    live.user()
    with live.site.database.write() as session:
        code = site_join_code(session)
    assert f'value="{code}"' in live.visitor.get("/signup", params={"code": code}).text
    good = {"name": "other", "password": PASSWORD, "join_code": code}
    for field, value in [
        ("name", ""),
        ("name", '"><b>'),
        ("name", "LEARNER"),
        ("password", "short"),
        ("join_code", "wrong"),
    ]:
        response = live.visitor.post("/signup", data=good | {field: value})
        assert response.is_client_error and list(errors(response)) == [field]
        assert '"><b>' not in response.text
    assert live.visitor.post("/signup", data=good).status_code == 303
    assert live.visitor.api("/me")["name"] == "other"


def test_closed_sign_up_offers_no_form(start_site):
    text = start_site(signup="closed").visitor.get("/signup").text
    assert "Sign-up is closed" in text and 'type="password"' not in text


def test_the_setup_link_makes_one_instructor(live):
    link = f"/setup/{signup.issue_setup_link(live.site)}"
    assert live.visitor.get(link).status_code == 200
    assert list(errors(live.visitor.post(link, data={"name": "teacher"}))) == ["password"]
    live.visitor.post(link, data={"name": "teacher", "password": PASSWORD})
    assert 'href="/teach"' in live.visitor.get("/").text
    assert live.client().post(link, data={"name": "other", "password": PASSWORD}).status_code == 404


def test_a_password_link_works_once_and_outlives_a_mistake(live):
    live.user()
    link = f"/password/{operator.issue_password_link(live.site.database, 'learner')}"
    assert 'value="learner"' in live.visitor.get(link).text
    assert list(errors(live.visitor.post(link, data={"password": "short"}))) == ["password"]
    live.visitor.post(link, data={"password": "another password"})
    assert "Your password is set." in live.visitor.get("/").text
    assert "Your password is set." not in live.visitor.get("/").text
    assert live.client().get(link).status_code == 404
    assert log_in(live.client(), password="another password").status_code == 303


def test_a_new_password_signs_out_the_other_browsers_only(live):
    live.user()
    here, there = live.client(), live.client()
    log_in(here)
    log_in(there)

    def change(current, password):
        return here.post("/profile/password", data={"current": current, "password": password})

    assert list(errors(change("wrong", "another password"))) == ["current"]
    assert list(errors(change(PASSWORD, "short"))) == ["password"]
    change(PASSWORD, "another password")
    assert (here.get("/profile").status_code, there.get("/profile").status_code) == (200, 303)


def test_a_challenge_without_rows_shows_the_step_and_its_twin(tmp_path, start_site):
    live = start_site(slugs=["honolulu-next-day", "honolulu-simulated"], sources=tmp_path)
    path = "/challenges/honolulu-next-day"
    text = live.visitor.get(path).text
    assert "heldout challenge fetch" in text and 'id="run" disabled' in text
    assert 'Meanwhile, <a href="/challenges/honolulu-simulated">' in text
    button = f'action="/teach{path}/fetch"'
    assert button not in text and button in live.instructor().get(path).text


def test_drafts_and_archives_say_what_they_are(live):
    teacher = live.instructor()
    user = identify(live.site, CredentialKind.TOKEN, teacher.token)
    publishing.set_state(live.site, user, "noisy-quadratic", State.DRAFT)
    assert "This is a draft" in teacher.get(PAGE).text
    for path in ("/", "/cli", "/leaderboard"):
        assert "noisy-quadratic" not in live.visitor.get(path).text
    for path in (PAGE, f"{PAGE}/leaderboard", f"/api/v1{PAGE}/columns", f"/api/v1{PAGE}/columns/0"):
        assert live.visitor.get(path).status_code == 404
    publishing.set_state(live.site, user, "noisy-quadratic", State.ARCHIVED)
    text = live.visitor.get(PAGE).text
    assert "is archived" in text and 'id="submit" disabled' in text


def test_every_bundled_challenge_has_a_page_whose_maths_is_set(start_site):
    live = start_site(slugs=(), bundled_challenges=True)
    listed = live.visitor.api("/challenges")
    assert len(listed) > 5
    for challenge in listed:
        text = live.visitor.get(f"/challenges/{challenge['slug']}").text.split('id="desk"')[0]
        assert "public practice material" in text
        assert not re.findall(r"\\[a-z]+|\$[^\d]", text), challenge["slug"]


def test_static_files_are_compressed_cached_and_the_only_files_served(live):
    url = re.search(r'href="(/static/css/site.css\?v=\w+)"', live.visitor.get("/").text)[1]
    response = live.visitor.get(url)
    assert response.headers["content-encoding"] == "gzip"
    assert "immutable" in response.headers["cache-control"]
    assert live.visitor.get(url, headers={"accept-encoding": "identity"}).text == response.text
    for path in ("/static/%2e%2e/base.html", "/static/js/none.js", f"/static/js/{'x' * 5000}"):
        assert live.visitor.get(path).status_code == 404


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ("$x^2$", "<msup><mi>x</mi><mn>2</mn></msup>"),
        ("$a < b$", "<mo>&lt;</mo>"),
        ("$\\frac{$", "<code>\\frac{</code>"),
        ("From $5 to $10.", "From $5 to $10."),
        ("# Title", "<h2>Title</h2>"),
        ("<script>x</script>", "&lt;script&gt;"),
        ("|a|\n|-:|\n|1|", "<td>1</td>"),
    ],
)
def test_statements_are_rendered(source, wanted):
    assert wanted in markdown(source)


@pytest.mark.parametrize(
    "source",
    ["$\\href{javascript:alert(1)}{x}$", "$\\text{<img src=x onerror=y>}$", "$\\style{a:b}{x}$"],
)
def test_maths_carries_no_link_handler_or_style(source):
    assert not re.search(r"<[^>]*(href|onerror|style)=", markdown(source) + inline_markdown(source))
