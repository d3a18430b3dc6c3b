import shutil

import pytest

from support.courses import Class, taken
from support.folders import edit_config, scoring
from support.sites import eventually
from support.solutions import PASSING, knowing_the_labels

pytestmark = pytest.mark.both_databases

PASS = scoring(0.9)


def test_work_on_an_assignment_is_for_its_course_alone(course, live):
    course.assign()
    learner, assistant = course.learner(), course.assistant()
    sent = learner.submit(PASS, "exam")["id"]
    assistant.submit(PASS, "exam")
    assert learner.api("/leaderboard")["entries"] == []
    for board in ("/challenges/exam/leaderboard", f"{course.url}/leaderboard"):
        assert [each["user"] for each in learner.api(board)["entries"]] == ["learner"]
    assert assistant.api(f"/submissions/{sent}/code")["code"] == PASS
    assert course.learner("classmate").get(f"/api/v1/submissions/{sent}/code").status_code == 404
    for outsider in (live.user("outsider"), live.instructor("another teacher")):
        for path in (f"/submissions/{sent}", "/challenges/exam", f"{course.url}/leaderboard"):
            assert outsider.get(f"/api/v1{path}").status_code == 404


def test_a_generated_challenge_in_public_use_is_redrawn(course, live):
    learner = course.learner()
    learner.submit(PASSING)
    slug = course.assign("noisy-quadratic")["slug"]
    assert slug != "noisy-quadratic"
    rows = [
        learner.get(f"/api/v1/challenges/{each}/train.csv").text
        for each in (slug, "noisy-quadratic")
    ]
    assert rows[0] != rows[1]
    lookup = knowing_the_labels(live.challenges / "noisy-quadratic")
    assert learner.submit(lookup, slug)["verdict"] == "below_target"
    assert learner.submit(PASSING, slug)["verdict"] == "passed"
    assert "seed" not in learner.get(f"/challenges/{slug}").text.replace("seeded", "")
    assert "does not count" in learner.api("/challenges/noisy-quadratic")["assignment"]["notice"]
    assert course.offer("noisy-quadratic").status_code == 409


def test_a_challenge_whose_rows_are_known_says_so_first(course, live):
    live.user("outsider").submit(PASS, "exam")
    warning = course.offer("exam")
    assert warning.status_code == 409 and "could look up the answers" in warning.text
    assert course.assign(accept_known_rows="true")["slug"] == f"exam-c{course.id}"
    assert live.visitor.api("/leaderboard")["total"] == 1


def test_final_rows_need_a_final_target(course, exam):
    edit_config(exam, final_target=None, title="Edited")
    eventually(lambda: course.teacher.api("/challenges/exam")["title"] == "Edited")
    assert "Add final_target = " in course.offer("exam").text


def test_until_the_last_extension_ends_only_staff_see_the_solution_of_it_or_its_twins(
    course, live, exam, calendar
):
    outsider = live.user("outsider")
    outsider.submit(PASS, "exam")
    shutil.copytree(exam, exam.with_name("twin"))
    eventually(lambda: outsider.get("/api/v1/challenges/twin").is_success)
    copy = course.assign(accept_known_rows="true")["slug"]
    learner, assistant = course.learner(), course.assistant()
    course.learner("extended")
    taken(course.extend("extended", "2027-03-20T12:00"))

    def statuses(person, *slugs):
        return {person.get(f"/api/v1/challenges/{slug}/reference").status_code for slug in slugs}

    calendar.at("2027-03-20T12:00:00")
    assert statuses(learner, copy, "exam", "twin") | statuses(outsider, "exam", "twin") == {403}
    assert outsider.get("/api/v1/challenges/exam/truth").status_code == 403
    assert statuses(assistant, copy, "exam") | statuses(learner, "noisy-quadratic") == {200}
    calendar.at("2027-03-20T12:00:01")
    assert statuses(learner, copy, "exam", "twin") == {200}


def test_a_closed_assignment_stays_on_its_version(course, live, exam, calendar):
    course.assign()
    course.learner().submit(PASS, "exam")
    course.settle()
    calendar.at("2027-03-11T12:00:00")
    edit_config(exam, target=0.95)
    [problem] = eventually(lambda: live.site.folder_problems)[str(exam)]
    assert "closed assignment" in problem.message
    assert course.teacher.api("/challenges/exam")["target"] == 0.5
    assert course.grades() == {"learner": 10}


def test_an_assistant_sees_but_does_not_configure(course):
    course.assign()
    course.learner()
    assistant, record = course.assistant(), course.record("learner")
    for path in (
        f"{course.url}/gradebook",
        f"{course.url}/people",
        record,
        f"/api/v1{course.url}/code.zip",
    ):
        assert assistant.get(path).status_code == 200
    assert course.join_code not in assistant.get(f"{course.url}/people").text
    for path in (
        f"{course.url}/settings",
        f"{course.url}/assignments/new",
        f"{course.url}/people/code",
        f"{course.url}/people/{course.members()['learner'].id}",
        f"{course.task}/edit",
        f"{course.task}/withdraw",
        f"{record}/extension",
    ):
        assert assistant.post(path, data={"name": "x"}).status_code == 403, path


def test_one_courses_instructor_cannot_reach_into_another(course, live):
    course.assign()
    course.learner()
    other = Class(live, live.instructor("another teacher"), "Another")
    assert other.offer("exam").status_code == 404
    record = course.record("learner").replace(course.url, other.url)
    assert other.teacher.get(record).status_code == 404
    assert (
        other.teacher.post(f"{record}/override", data={"grade": "1", "reason": "x"}).status_code
        == 404
    )


def test_an_assignment_can_be_withdrawn_until_a_learner_submits(course, live):
    course.assign()
    course.teacher.submit(PASS, "exam")
    taken(course.teacher.post(f"{course.task}/withdraw"))
    assert course.teacher.api("/challenges/exam")["state"] == "draft"
    assert course.assign()["slug"] == "exam"
    course.learner().submit(PASS, "exam")
    assert course.teacher.post(f"{course.task}/withdraw").status_code == 409
