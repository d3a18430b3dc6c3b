import re
import threading

import pytest
from sqlalchemy import event

from heldout.services.teach import paging, work
from support.folders import edit_config, offset_by, scoring
from support.sites import eventually
from support.solutions import NOT_PYTHON, PASSING
from teach.helpers import review, text_of

pytestmark = pytest.mark.both_databases

HOME = "/teach/challenges/line"
UNDEFINED = "def predict(train_X, train_y, test_X):\n    return np.zeros(3)\n"


def listed(teacher, **query):
    return re.findall(r"#(\d+)", text_of(teacher.get(f"{HOME}/submissions", params=query)))


def test_the_figures_are_those_of_the_submissions(line, live, teacher):
    work_by_user = {
        "a": [UNDEFINED, scoring(0.25), scoring(0.5)],
        "b": [scoring(0.85)],
        "c": ["\n\n" + UNDEFINED, scoring(0.499)],
        "d": [scoring(-3), NOT_PYTHON, NOT_PYTHON, NOT_PYTHON],
        "e": [offset_by(0)],
    }
    for name, codes in work_by_user.items():
        person = live.user(name)
        sent = [person.submit(code, "line") for code in codes]
    page = text_of(teacher.get(HOME))
    assert "Solve rate 40% 2 of 5 users Submissions 11 2 passed Below target 3" in page
    assert "0.7 or better 1 0.5 to 0.7 1 0.3 to 0.5 1 0.1 to 0.3 0 −0.1 to 0.1 0 Worse 1" in page
    assert re.search("NameError.* 2 users, 2 times .* 1 user, 3 times", page)
    assert "Published 1 held Folder 2 of 5" in text_of(teacher.get("/teach"))
    review(teacher, sent[0], "cleared")
    assert "Published Folder 3 of 5" in text_of(teacher.get("/teach"))


def test_a_lower_score_is_the_better_one_for_an_error_metric(line, start_site):
    edit_config(line, metric="mae", target=0.5, baseline=1, ceiling=None)
    live = start_site()
    for number, offset in enumerate((0.25, 0.5, 0.75)):
        live.user(f"learner{number}").submit(offset_by(offset), "line")
    page = text_of(live.instructor().get(HOME))
    assert "2 of 3 users" in page
    assert (
        "0.3 or better 1 0.3 to 0.4 0 0.4 to 0.5 1 0.5 to 0.6 0 0.6 to 0.7 0 0.7 to 0.8 1" in page
    )


def test_submissions_are_paged_and_filtered(line, live, teacher, monkeypatch):
    for module in (paging, work):
        monkeypatch.setattr(module, "PAGE_SIZE", 2)
    learner, second = live.user(), live.user("learner_2")
    learner.submit(scoring(0.75), "line")
    second.submit(NOT_PYTHON, "line")
    learner.submit(PASSING)
    learner.submit(NOT_PYTHON, "line")
    assert [listed(teacher, page=n) for n in (1, 2, 3)] == [["4", "2"], ["1"], []]
    assert listed(teacher, verdict="passed", author="") == ["1"]
    assert listed(teacher, verdict="", author=" LEARNER") == ["4", "1"]
    assert listed(teacher, verdict="error", author="earn") == ["4", "2"]
    assert listed(teacher, author="_") == ["2"]


def test_a_broken_folder_shows_its_file_and_reason_until_it_is_mended(line, live, teacher):
    edit_config(line, targte=1)
    eventually(lambda: live.site.folder_problems)
    for path in ("/teach", HOME):
        assert re.search(r"challenge.toml:\d+ Unknown key targte", text_of(teacher.get(path)))
    edit_config(line, targte=None)
    eventually(lambda: "targte" not in teacher.get("/teach").text)


def test_the_state_buttons_decide_who_sees_and_submits(line, live, teacher):
    learner = live.user()
    for state, status in (("draft", 404), ("archived", 409), ("published", 200)):
        assert teacher.post(f"{HOME}/state", data={"state": state}).status_code == 303
        assert learner.offer(scoring(0.75), "line").status_code == status


def test_no_page_asks_the_database_more_for_more_rows(line, live, teacher):
    def statements(path):
        asked = []

        def count(_connection, _cursor, statement, *_):
            if threading.current_thread().name.startswith("AnyIO"):
                asked.append(statement)

        event.listen(live.site.database.engine, "before_cursor_execute", count)
        assert teacher.get(path).is_success
        event.remove(live.site.database.engine, "before_cursor_execute", count)
        return len(asked)

    paths = ["/teach", HOME, f"{HOME}/submissions", "/teach/held", "/teach/users"]
    counts = []
    for names in ("a", "bcd"):
        for name in names:
            live.user(name).submit(offset_by(0), "line")
        teacher.get("/teach")  # fills the caches
        counts.append([statements(path) for path in paths])
    assert counts[0] == counts[1]
    assert all(counts[0])
