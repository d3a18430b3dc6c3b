import io

import openpyxl
import pytest

from heldout.errors import InvalidError
from heldout.services.courses.roster import read_roster
from support.courses import Class, taken
from support.sites import PASSWORD

ROSTER = (
    "Name,Email,Student ID\nÉlève Un,un@example.org,00123\nSchüler Zwei,zwei@example.org,00124\n"
)
PEOPLE = [("Élève Un", "un@example.org", "00123"), ("Schüler Zwei", "zwei@example.org", "00124")]


def as_xlsx(text):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for line in text.splitlines():
        book.active.append(line.split(","))
    book.save(stream)
    return stream.getvalue()


def links(course):
    return {row[0]: row[3] for row in course.table(f"{course.url}/people/links.csv")[1:]}


@pytest.mark.parametrize(
    "content",
    [
        ROSTER.replace("\n", "\r\n").encode("utf-8-sig"),
        ROSTER.replace(",", ";").encode("cp1252"),
        ROSTER.replace(",", "\t").encode("utf-16"),
        f"Class list,,\n\n{ROSTER.replace('Email', ' E-MAIL ')}\n".encode(),
        as_xlsx(ROSTER),
        "First name,Surname,ID number,Email address\nÉlève,Un,00123,un@example.org\n"
        "Schüler,Zwei,00124,zwei@example.org\n".encode(),
    ],
    ids=["mark and CRLF", "Windows", "UTF-16", "title", "xlsx", "Moodle"],
)
def test_a_roster_loads_as_people_save_it(content):
    rows, _ = read_roster(content, "roster")
    assert [(row["name"], row["email"], row["student_id"]) for row in rows.values()] == PEOPLE


def test_a_canvas_gradebook_is_a_roster():
    export = (
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (1)\n    Points Possible,,,,,10\n"
        '"Un, Élève",5,00123,eun,A,\n"Student, Test",6,,a1b2,A,\n'
    )
    rows, _ = read_roster(export.encode(), "export.csv")
    expected = {
        "name": "Un, Élève",
        "email": "",
        "student_id": "00123",
        "login": "eun",
        "section": "A",
    }
    assert list(rows.values()) == [expected]


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("Colour,Size\nred,1\n", "needs a column called Name"),
        (ROSTER + "Third,UN@example.org,00125\n", "rows 2 and 4: both have the email"),
        ("Name\nLearner One\nlearner one\n", "rows 2 and 3: both have the name"),
    ],
)
def test_an_unclear_roster_is_refused_with_its_place(content, says):
    with pytest.raises(InvalidError, match=says):
        read_roster(content.encode(), "roster.csv")


@pytest.mark.both_databases
def test_a_second_upload_updates_rows_and_keeps_their_links(course):
    course.upload("Name\nÉlève Un\n")
    first = links(course)
    assert "Added 1 learner; 1 were" in course.upload(ROSTER).text
    assert "Added 0 learners" in course.upload(ROSTER.replace("Zwei,", "Drei,")).text
    assert list(links(course)) == ["Élève Un", "Schüler Drei"]
    assert first.items() <= links(course).items()
    assert course.members()["Élève Un"].student_id == "00123"


@pytest.mark.both_databases
def test_a_claim_link_works_once_even_when_sign_up_is_closed(calendar, start_site):
    live = start_site(signup="closed")
    course = Class(live, live.instructor())
    course.upload(ROSTER)
    link, browser = links(course)["Élève Un"], live.client()
    assert browser.post(link, data={"name": "un", "password": "short"}).status_code == 422
    taken(browser.post(link, data={"name": "un", "password": PASSWORD}))
    assert [each["name"] for each in browser.api("/courses")] == ["Regression"]
    assert live.client().post(link, data={"name": "thief", "password": PASSWORD}).status_code == 404
    assert browser.post(links(course)["Schüler Zwei"]).status_code == 409


@pytest.mark.both_databases
def test_joining_by_code_and_then_claiming_makes_one_learner(course):
    course.assign()
    course.upload(ROSTER)
    taken(course.extend("Élève Un", "2027-03-20T12:00"))
    learner = course.learner()
    taken(learner.post(links(course)["Élève Un"]))
    assert list(course.grades()) == ["Élève Un", "Schüler Zwei"]
    assert learner.api(f"{course.url}/assignments")[0]["due_at"] == "2027-03-20T12:00:00Z"


@pytest.mark.both_databases
def test_a_courses_code_admits_to_the_site_until_it_is_replaced(calendar, start_site):
    live = start_site(signup="code")
    course = Class(live, live.instructor())
    account = {"name": "learner", "password": PASSWORD, "join_code": course.join_code}
    browser = live.client()
    assert browser.post("/api/v1/signup", json=account).status_code == 201
    assert browser.get(f"/join/{course.join_code}").headers["location"] == course.url
    taken(course.teacher.post(f"{course.url}/people/code"))
    for code in (account["join_code"], ""):
        late = account | {"name": "other", "join_code": code}
        assert live.client().post("/api/v1/signup", json=late).status_code == 403
