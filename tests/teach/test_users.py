import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlmodel import select

from heldout.records import accounts
from heldout.records.tables import User
from support.sites import PASSWORD
from teach.helpers import text_of

pytestmark = pytest.mark.both_databases

NEW_PASSWORD = "another long password"


def link_in(response):
    return re.search(r"/password/\S+", text_of(response))[0]


def signs_in(client, name, password):
    return client.post("/api/v1/session", json={"name": name, "password": password}).is_success


def set_role(person, number, role):
    return person.post(f"/teach/users/{number}/role", data={"role": role})


def test_an_added_user_chooses_a_password_with_a_link_that_works_once(live, teacher):
    link = link_in(teacher.post("/teach/users/new", data={"name": "Zoë", "role": "instructor"}))
    browser = live.client()
    assert browser.post(link, data={"password": NEW_PASSWORD}).status_code == 303
    assert browser.api("/me")["role"] == "instructor"
    assert live.visitor.get(link).status_code == 404
    assert "is taken" in text_of(teacher.post("/teach/users/new", data={"name": "ZOË"}), 409)
    assert "A name has" in text_of(teacher.post("/teach/users/new", data={"name": " "}), 422)


def test_only_the_newest_reset_link_replaces_the_password(live, teacher):
    live.user()
    older, newer = (link_in(teacher.post("/teach/users/2/password-link")) for _ in range(2))
    assert live.visitor.get(older).status_code == 404
    assert signs_in(live.client(), "learner", PASSWORD)
    live.client().post(newer, data={"password": NEW_PASSWORD})
    assert signs_in(live.client(), "learner", NEW_PASSWORD)
    assert not signs_in(live.client(), "learner", PASSWORD)


def test_revoking_ends_one_users_tokens_and_sessions(live, teacher):
    learner, other, browser = live.user(), live.user("other"), live.client()
    assert signs_in(browser, "learner", PASSWORD)
    teacher.post("/teach/users/2/sign-out")
    statuses = [each.get("/api/v1/me").status_code for each in (learner, browser, other)]
    assert statuses == [401, 401, 200]


def test_the_last_instructor_stays_one(live, teacher):
    other = live.user("other")
    assert "only instructor" in text_of(set_role(teacher, 1, "learner"), 409)
    set_role(teacher, 2, "instructor")
    assert other.get("/teach").is_success
    with ThreadPoolExecutor() as pool:
        list(pool.map(set_role, (teacher, other), (1, 2), ("learner", "learner")))
    with live.site.database.read() as session:
        assert sorted(session.exec(select(User.role))) == ["instructor", "learner"]


def test_users_are_paged_and_searched(live, teacher):
    with live.site.database.write() as session:
        for number in range(60):
            accounts.create_user(session, f"Learner {number:02}")

    def names(**query):
        return re.findall(r"Learner (\d\d)", text_of(teacher.get("/teach/users", params=query)))

    assert names() + names(page=2) == [f"{number:02}" for number in range(60)]
    assert names(search="NER 07", role="") == ["07"]
    assert names(search="%") == names(role="instructor") == []


def test_a_new_join_code_replaces_the_old(start_site):
    live = start_site(signup="code")
    teacher = live.instructor()

    def code():
        return re.search(r"(\w{4}-\w{4}-\w{4}) Copy", text_of(teacher.get("/teach")))[1]

    def signs_up(join_code):
        fields = {"name": "learner", "password": PASSWORD, "join_code": join_code}
        return live.client().post("/signup", data=fields).status_code == 303

    old = code()
    assert code() == old
    teacher.post("/teach/join-code")
    assert not signs_up(old)
    assert signs_up(code())
