import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from heldout.services import login
from support.courses import Class, taken
from support.folders import scoring

pytestmark = pytest.mark.both_databases

PASS = scoring(0.9)
LATE_POLICY = {"late_days": "3", "late_percent": "10"}


def test_23_59_in_santiago_is_on_time_a_second_before_and_late_a_second_after(calendar, exam, live):
    course = Class(live, live.instructor(), time_zone="America/Santiago")
    course.assign(**LATE_POLICY)
    early, late = course.learner("early"), course.learner("late")
    assert "10 Mar 2027, 23:59 America/Santiago (UTC-03:00)" in early.get("/challenges/exam").text
    calendar.at("2027-03-11T02:58:59")
    early.submit(PASS, "exam")
    calendar.at("2027-03-11T02:59:01")
    late.submit(PASS, "exam")
    assert course.grades() == {"early": 10, "late": 9}
    assert "earns 90%" in late.api("/challenges/exam/progress")["deadline_notice"]


@pytest.mark.parametrize(
    ("due_at", "end_of_first_late_day"),
    [
        ("2027-03-27T23:59", "2027-03-28T23:59:0{}+02:00"),
        ("2027-10-30T23:59", "2027-10-31T23:59:0{}+01:00"),
    ],
    ids=["23 hours", "25 hours"],
)
def test_a_late_day_across_a_clock_change_is_one_late_day(
    calendar, exam, live, due_at, end_of_first_late_day
):
    course = Class(live, live.instructor(), time_zone="Europe/Berlin")
    course.assign(due_at=due_at, **LATE_POLICY)
    for second, name in enumerate(("one day", "two days")):
        calendar.at(end_of_first_late_day.format(second))
        course.learner(name).submit(PASS, "exam")
    assert course.grades() == {"one day": 9, "two days": 8}


def test_an_hour_that_comes_twice_favours_the_learner_and_a_skipped_one_is_refused(
    calendar, exam, live
):
    course = Class(live, live.instructor(), time_zone="America/Santiago")
    assert "skip 00:30" in course.offer("exam", due_at="2027-09-05T00:30").text
    assert course.assign(due_at="2027-04-03T23:59")["due_at"] == "2027-04-04T03:59:00Z"


def test_receipt_decides_lateness_and_not_grading(course, calendar):
    course.assign()
    learner = course.learner()
    calendar.at("2027-03-10T23:58:59")
    sent = learner.offer(f"import time\ntime.sleep(1)\n{PASS}", "exam", wait=0).json()
    calendar.at("2027-03-11T00:30:00")
    assert learner.api(f"/submissions/{sent['id']}", wait=60)["verdict"] == "passed"
    course.settle()
    assert course.grades() == {"learner": 10}


def test_waiting_behind_others_to_be_stored_makes_nobody_late(course, calendar, monkeypatch):
    course.assign()
    learner, identify = course.learner(), login.identify

    def identify_much_later(*arguments):
        calendar.at("2027-03-11T00:30:00")
        return identify(*arguments)

    calendar.at("2027-03-10T23:58:59")
    monkeypatch.setattr(login, "identify", identify_much_later)
    assert learner.submit(PASS, "exam")["verdict"] == "passed"
    course.settle()
    assert course.grades() == {"learner": 10}


def test_home_leads_to_an_assignment_until_it_closes(course, calendar):
    course.assign(**LATE_POLICY)
    learner = course.learner()
    taken(course.extend("learner", "2027-03-11T23:59"))

    def shown():
        (exam,) = (each for each in learner.api("/challenges") if each["slug"] == "exam")
        leads_to = re.search(r'button primary" href="/challenges/([^"]+)', learner.get("/").text)
        return exam["my_deadline"], leads_to[1]

    assert shown() == ({"due_at": "2027-03-11T23:59:00Z", "closed": False}, "exam")
    calendar.at("2027-03-25T12:00:00")
    assert shown() == ({"due_at": "2027-03-11T23:59:00Z", "closed": True}, "noisy-quadratic")


def test_an_extension_clears_a_penalty_with_no_rerun_and_never_shortens_a_deadline(
    course, calendar
):
    course.assign(**LATE_POLICY)
    learner = course.learner()
    calendar.at("2027-03-12T12:00:00")
    sent = learner.submit(PASS, "exam")
    assert course.grades() == {"learner": 8}
    assert course.extend("learner", "2027-03-09T12:00").status_code == 422
    taken(course.extend("learner", "2027-03-11T23:59"))
    assert course.grades() == {"learner": 9}
    moved = {"opens_at": "2027-03-01T09:00", "due_at": "2027-03-13T09:00"} | LATE_POLICY
    taken(course.teacher.post(f"{course.task}/edit", data=moved))
    assert course.grades() == {"learner": 10}
    assert learner.api("/submissions") == [sent]


def test_it_is_unknown_before_it_opens_and_only_for_practice_after_it_closes(course, calendar):
    course.assign()
    learner, extended, assistant = course.learner(), course.learner("extended"), course.assistant()
    taken(course.extend("extended", "2027-03-20T12:00"))
    calendar.at("2027-03-01T08:59:59")
    assert learner.offer(PASS, "exam").status_code == 404
    assert learner.api(f"{course.url}/assignments") == []
    assert assistant.submit(PASS, "exam")["verdict"] == "passed"
    calendar.at("2027-03-10T23:59:01")
    assert "closed on 10 Mar 2027, 23:59 UTC" in learner.offer(PASS, "exam").json()["detail"]
    assert learner.practise(PASS, "exam")["score"] is not None
    assert extended.submit(PASS, "exam")["verdict"] == "passed"
    assert course.grades() == {"extended": 10, "learner": 0}


def test_an_attempt_limit_is_atomic_and_does_not_reset(course, calendar):
    course.assign(attempt_limit="2")
    learner = course.learner()
    learner.submit(PASS, "exam")
    calendar.at("2027-03-06T12:00:00")
    with ThreadPoolExecutor(10) as pool:
        statuses = pool.map(lambda _: learner.offer(PASS, "exam").status_code, range(10))
    assert sorted(statuses) == [200] + [409] * 9
    progress = learner.api("/challenges/exam/progress")
    assert (progress["attempts_left"], progress["attempts_reset_at"]) == (0, None)


def test_rules_that_make_no_sense_are_refused_beside_their_field(course):
    for rules, says in [
        ({"due_at": "2027-02-01T09:00"}, "after the opening"),
        ({"due_at": "2027-03-10"}, "a date and a time"),
        ({"due_at": "9999-12-31T23:59"}, "a date and a time"),
        ({"attempt_limit": "1.5"}, "whole number"),
        ({"late_percent": "nan"}, "Give a number"),
        ({"late_days": "-1"}, "0 to 60 days"),
    ]:
        answer = course.offer("exam", **rules)
        assert answer.status_code == 422 and says in answer.text
    assert course.teacher.api(f"{course.url}/assignments") == []
