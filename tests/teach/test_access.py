import re

import pytest
from fastapi.routing import APIRoute

from heldout.web import teach
from support.courses import Calendar, Class, write_exam
from support.drafts import write_draft
from support.folders import edit_config, offset_by, scoring
from support.sites import eventually
from teach.helpers import push, ready_version, text_of

pytestmark = pytest.mark.both_databases

FIELDS = {"state": "draft", "version": 1, "review": "cleared", "role": "instructor", "name": "new"}


def routes():
    for part in (teach.api, teach.overview, teach.challenge, teach.work, teach.users):
        for route in part.router.routes:
            assert isinstance(route, APIRoute)
            (method,) = route.methods
            yield method, route.path if part is teach.api else f"/teach{route.path}"


def ask(person, method, path):
    body = {"json" if path.startswith("/api") else "data": FIELDS}
    return person.request(method, path.format(slug="exam", number=1), **body)


@pytest.fixture(autouse=True)  # so that it is there before the site starts
def exam(tmp_path, monkeypatch):
    Calendar(monkeypatch).at("2027-03-05T12:00:00")
    return write_exam(tmp_path / "challenges" / "exam", title="Secret exam", ceiling=0.99)


@pytest.fixture
def course(exam, live, teacher):
    course = Class(live, teacher)
    course.assign()
    return course


def test_every_route_is_closed_to_learners_assistants_and_visitors(live, course):
    learner, assistant = course.learner(), course.assistant()
    learner.submit(offset_by(0), "exam")
    assert len(list(routes())) > 20
    for route in routes():
        assert [ask(each, *route).status_code for each in (learner, assistant)] == [403, 403], route
        refused = ask(live.visitor, *route)
        assert refused.status_code == 401 or refused.headers["location"].startswith("/login"), route


def test_an_assignment_is_closed_to_other_instructors(exam, live, course, tmp_path):
    course.learner().submit(offset_by(0), "exam")
    edit_config(exam, targte=1)
    eventually(lambda: live.site.folder_problems)
    outsider = live.instructor("outsider")
    for method, path in routes():
        if re.search("{slug}|submissions/{number}", path):
            status = 409 if (method, path) == ("PUT", "/api/v1/challenges/{slug}") else 404
            assert ask(outsider, method, path).status_code == status, path
    for path in ("/teach", "/teach/held", "/teach/users/2"):
        assert "Secret exam" in text_of(course.teacher.get(path))
        assert not re.search("Secret exam|targte|#1", text_of(outsider.get(path)))
    impostor = write_draft(tmp_path / "desk").rename(tmp_path / "desk" / "exam")
    assert "is taken" in push(outsider, impostor).json()["detail"]
    by_page = outsider.post("/teach/upload", files={"file": ("exam.zip", b"")})
    assert "is taken" in text_of(by_page, 409)


def test_no_final_score_is_shown_and_staff_are_not_counted(exam, course):
    teacher = course.teacher
    course.learner().submit(scoring(0.6544), "exam")  # 0.9136 on the final rows
    teacher.submit(scoring(0.75), "exam")
    course.settle()
    edit_config(exam, points=20)
    ready_version(teacher, "exam")
    shown = "".join(ask(teacher, *route).text for route in routes() if route[0] == "GET")
    assert "0.6544" in shown
    assert "0.9136" not in shown
    assert "1 of 1 user" in text_of(teacher.get("/teach/challenges/exam"))
