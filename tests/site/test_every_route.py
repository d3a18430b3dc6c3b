"""Walks every route as each kind of user. A route that is not listed here is for instructors."""

import io
import re
import zipfile

import pytest
from fastapi.routing import iter_route_contexts
from sqlmodel import SQLModel, select

from heldout.web.app import create_app
from support.courses import Calendar, Class, write_exam
from support.folders import offset_by

pytestmark = pytest.mark.both_databases

HIDDEN_LABEL, SEED, FINAL_SCORE = "1.00073137", "918273645", "0.9775"
CODE, REFERENCE, PRINTED = "marker_in_code", "marker_in_reference", "marker_in_print"

ANYONE = r"""
    /(|healthz|metrics|openapi.json|cli.*|static/.*|leaderboard|challenges|login|logout|signup)
    /(setup|password|claim|join)/{\w+}
    /api/v1/(signup|session|challenges|leaderboard.*)
    POST./api/v1/login
"""
CHALLENGE_READERS = r"""
    GET.(/api/v1)?/challenges/{slug}(|/leaderboard.*|/train.csv|/columns.*)
"""
ANY_USER = r"""
    /profile.*
    /api/v1/(me|login|tokens.*|submissions|courses|courses/join)
    /courses/join
    GET./courses
"""
CHALLENGE_USERS = r"""
    /api/v1/challenges/{slug}/(submissions|runs|progress|timed-run)
"""
SOLUTION = r"/api/v1/challenges/{slug}/(reference|truth)"
CLASSMATES = r"""
    (/api/v1)?/courses/{course_id}(|/assignments|/leaderboard|/assignments/{\w+}/choice)
"""
AUTHOR = r"""
    /api/v1/(submissions|runs)/{number}(|/events|/code)
    /courses/{course_id}/(submissions/{number}|assignments/{\w+}/learners/{\w+})
"""


def allowed_routes(who, slug):
    """The learner and the other learner are in the course that has `exam` assigned."""
    patterns = [ANYONE]
    if slug == "open" or who in ("learner", "other"):
        patterns += [CHALLENGE_READERS]
    if who != "visitor":
        patterns += [ANY_USER]
        patterns += [CHALLENGE_USERS] if slug == "open" or who != "outsider" else []
        patterns += [SOLUTION] if slug == "open" else []
    patterns += {"learner": [CLASSMATES, AUTHOR], "other": [CLASSMATES]}.get(who, [])
    return re.compile(r"(\w+ )?(" + "|".join(" ".join(patterns).split()) + ")")


def routes(site):
    found = iter_route_contexts(create_app(site).routes)
    return sorted({(method, each.path) for each in found for method in each.methods or ["GET"]})


def visit(person, method, url):
    """The status and the text. An event stream is read up to its first event."""
    with person.stream(method, url) as answer:
        if answer.headers.get("location", "").startswith("/login"):
            return 401, ""
        if "event-stream" in answer.headers.get("content-type", ""):
            return answer.status_code, next(answer.iter_lines())
        content = answer.read()
    if zipfile.is_zipfile(io.BytesIO(content)):
        archive = zipfile.ZipFile(io.BytesIO(content))
        content = b"".join(map(archive.read, archive.namelist()))
    return answer.status_code, content.decode(errors="replace")


def everything_stored(site):
    with site.database.read() as session:
        tables = SQLModel.metadata.sorted_tables
        return {each.name: set(session.connection().execute(select(each))) for each in tables}


@pytest.fixture
def term(tmp_path, start_site, monkeypatch):
    Calendar(monkeypatch).at("2027-03-05T12:00:00")
    for slug, repeats in (("exam", 4), ("open", 5)):
        folder = write_exam(tmp_path / "challenges" / slug, seed=int(SEED))
        labels = f"x,y\n-1,-1\n1,{HIDDEN_LABEL}\n" + "-1,-1\n1,1\n" * repeats
        (folder / "hidden" / "test.csv").write_text(labels)
        (folder / "hidden" / "reference.py").write_text(f"# {REFERENCE}_{slug}\n{offset_by(0)}")
    live = start_site()
    course = Class(live, live.instructor())
    course.assign()
    people = {name: course.learner(name) for name in ("learner", "other")}
    people |= {
        "visitor": live.visitor,
        "outsider": live.user("outsider"),
        "teacher": course.teacher,
    }
    return live, course, people


@pytest.mark.parametrize("slug", ["open", "exam"])
def test_each_route_admits_only_whom_it_should_and_tells_no_secret(term, slug):
    live, course, people = term
    code = f"# {CODE}\nprint({PRINTED!r}.upper())\n{offset_by(0.3)}"
    assert (
        people["learner"].submit(code, slug)["id"]
        == people["learner"].practise(code, slug)["id"]
        == 1
    )
    course.settle()
    member = course.members()["learner"]
    values = {
        "slug": slug,
        "course_id": course.id,
        "member_id": member.id,
        "user_id": member.user_id,
    }
    secrets = {HIDDEN_LABEL, SEED, FINAL_SCORE, f"{REFERENCE}_exam", CODE, PRINTED.upper()}
    own = {"learner": {CODE, PRINTED.upper()}, "teacher": {CODE}}
    if slug == "exam":
        own["teacher"].add(f"{REFERENCE}_exam")
    seen = {who: set() for who in people}
    before, faults = everything_stored(live.site), []

    for method, path in routes(live.site):
        url = re.sub(r"{(\w+)[^}]*}", lambda name: str(values.get(name[1], 1)), path)
        for who, person in people.items():
            allowed = who == "teacher" or allowed_routes(who, slug).fullmatch(f"{method} {path}")
            if allowed and method != "GET":
                continue  # their own tests cover what these change
            status, text = visit(person, method, url)
            seen[who] |= {secret for secret in secrets if secret in text}
            # An empty body may be refused before the challenge is looked up.
            refusals = (401, 403, 404) if method == "GET" else (401, 403, 404, 422)
            if status >= 500 or (not allowed and status not in refusals):
                faults.append(f"{who}: {method} {path} gave {status}")

    assert faults == []
    assert seen == {who: own.get(who, set()) for who in people}
    after = everything_stored(live.site)
    assert {name for name in before if before[name] != after[name]} <= {"site_value"}
