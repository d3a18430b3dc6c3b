import io
import zipfile

import pytest

from support.courses import TUNED, Class, taken, write_exam
from support.folders import offset_by, scoring
from support.solutions import RAISING

pytestmark = pytest.mark.both_databases

AFTERWARDS = "2027-03-15T12:00:00"
HONEST = offset_by(0.3)  # 0.91 visible, 0.9775 final


def final_ranks(person, course):
    entries = person.api(f"{course.task}/final")["entries"]
    return [(each["rank"], each["user"], each["score"], each["moved"]) for each in entries]


def test_a_solution_tuned_to_the_visible_score_gains_nothing_on_the_final_rows(course, calendar):
    course.assign()
    honest, prober = course.learner("honest"), course.learner("prober")
    assert honest.submit(HONEST, "exam")["score"] < prober.submit(TUNED, "exam")["score"]
    course.settle()
    assert course.grades() == {"honest": 10, "prober": 10}
    calendar.at(AFTERWARDS)
    assert final_ranks(honest, course) == [(1, "honest", 0.9775, 1), (2, "prober", 0.0, -1)]
    assert course.grades() == {"honest": 10, "prober": 0}


def test_the_chosen_submission_is_ranked_and_the_best_pass_is_graded(course, calendar):
    course.assign()
    learner, other = course.learner(), course.learner("other")
    sound, failed, _ = (learner.submit(code, "exam")["id"] for code in (HONEST, RAISING, TUNED))
    assert learner.post(f"{course.task}/choice", data={"submission": failed}).status_code == 422
    assert other.post(f"{course.task}/choice", data={"submission": sound}).status_code == 404
    taken(learner.post(f"{course.task}/choice", data={"submission": sound}))
    course.settle()
    calendar.at(AFTERWARDS)
    assert learner.post(f"{course.task}/choice").status_code == 409
    assert final_ranks(learner, course) == [(1, "learner", 0.9775, 0)]
    assert course.grades() == {"learner": 10, "other": 0}


def test_final_ranks_wait_for_every_extension(course, calendar):
    course.assign()
    learner = course.learner()
    course.learner("extended")
    taken(course.extend("extended", "2027-03-20T12:00"))
    learner.submit(TUNED, "exam")
    course.settle()
    calendar.at(AFTERWARDS)
    assert learner.get(f"/api/v1{course.task}/final").status_code == 403
    assert learner.api(f"{course.url}/assignments")[0]["my_grade"] == 10


def test_held_work_is_pending_and_never_zero(calendar, tmp_path, start_site):
    write_exam(tmp_path / "challenges" / "exam", ceiling=0.999)
    live = start_site()
    course = Class(live, live.instructor())
    course.assign()
    assert course.learner().submit(offset_by(0), "exam")["verdict"] == "held"
    safe = course.learner("safe")
    safe.submit(offset_by(0), "exam"), safe.submit(HONEST, "exam")
    course.settle()
    calendar.at(AFTERWARDS)
    assert course.grades() == {"learner": None, "safe": 10}
    assert "Pending" in course.teacher.get(f"{course.url}/gradebook").text


def test_staff_override_with_a_reason_and_can_take_it_back(course):
    course.assign()
    learner, assistant = course.learner(), course.assistant()
    learner.submit(HONEST, "exam")
    path = f"{course.record('learner')}/override"
    assert learner.post(path, data={"grade": "99", "reason": "mine"}).status_code == 403
    assert assistant.post(path, data={"grade": "7.5", "reason": " "}).status_code == 422
    taken(assistant.post(path, data={"grade": "7.5", "reason": "Copied <b>in part</b>"}))
    assert course.grades() == {"learner": 7.5}
    assert "Copied &lt;b&gt;in part" in learner.get(course.record("learner")).text
    taken(course.teacher.post(path, data={"grade": "", "reason": "Appeal upheld"}))
    assert course.grades() == {"learner": 10}


def test_pseudonyms_hold_on_every_board_and_in_exports(course, calendar):
    course.assign()
    reader = course.learner("reader")
    course.learner("secret-name").submit(HONEST, "exam")
    settings = {"name": "Regression", "time_zone": "UTC", "pseudonyms": "true"}
    taken(course.teacher.post(f"{course.url}/settings", data=settings))
    course.settle()
    calendar.at(AFTERWARDS)
    boards = ("/challenges/exam/leaderboard", f"{course.url}/leaderboard", f"{course.task}/final")
    for path in (*boards, *(f"/api/v1{each}" for each in boards), f"/api/v1{boards[0]}.csv"):
        for person in (reader, course.teacher):
            text = person.get(path).text
            assert course.members()["secret-name"].pseudonym in text and "secret-name" not in text


def test_a_removed_learner_leaves_the_boards_and_comes_back_with_their_work(course):
    course.assign()
    learner = course.learner()
    learner.submit(HONEST, "exam")
    path = f"{course.url}/people/{course.members()['learner'].id}"
    taken(course.teacher.post(path, data={"dropped": "true"}))
    assert course.teacher.api("/challenges/exam/leaderboard")["total"] == 0
    assert learner.get("/api/v1/challenges/exam").status_code == 404
    assert learner.post("/courses/join", data={"code": course.join_code}).status_code == 403
    taken(course.teacher.post(path))
    assert learner.api("/challenges/exam/progress")["rank"] == 1
    assert course.grades() == {"learner": 10}


def test_exports_have_the_columns_that_canvas_and_moodle_read_and_text_stays_text(course):
    course.assign()
    course.upload("Name,Email,Student ID,Section\n=cmd|x,one@example.org,007,A\n")
    course.learner().submit(scoring(0.8), "exam")
    export = f"/api/v1{course.url}/gradebook.csv"
    assert course.table(export) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "A line"],
        ["Points Possible", "", "", "", "", "10"],
        ["'=cmd|x", "", "007", "one@example.org", "A", ""],
        ["learner", "", "", "", "", "10.0"],
    ]
    assert course.table(f"{export}?layout=moodle")[:2] == [
        ["Full name", "ID number", "Email address", "Username", "A line"],
        ["'=cmd|x", "007", "one@example.org", "", ""],
    ]


def test_the_zip_holds_everyones_code_under_harmless_names(course):
    course.assign()
    sent = course.learner("a..b c").submit(HONEST, "exam")["id"]
    course.teacher.submit(TUNED, "exam")
    archive = zipfile.ZipFile(
        io.BytesIO(course.teacher.get(f"/api/v1{course.url}/code.zip").content)
    )
    [name] = archive.namelist()
    assert name == f"exam/a-b-c-{course.members()['a..b c'].id}/{sent}-passed.py"
    assert archive.read(name).decode() == HONEST
