"""A course for a test, set up through the pages' own forms."""

import csv
import io
from datetime import UTC, datetime

from sqlmodel import select

from heldout import clock
from heldout.records.course_tables import Course, Member
from heldout.records.tables import QueuedJob
from support.folders import write_line_challenge
from support.sites import eventually

MARCH = {"opens_at": "2027-03-01T09:00", "due_at": "2027-03-10T23:59"}
# Right on the exam's visible rows, as probing would teach, and useless elsewhere.
TUNED = "def predict(X, y, T):\n    return [0.99 * x if abs(x) == 1 else 0 for x, in T]\n"


def write_exam(folder, **keys):
    """The line challenge, 10 points, with final rows at x = ±2 where x + d scores 1 − d²/4."""
    write_line_challenge(folder, **{"final_target": 0.4} | keys)
    (folder / "hidden" / "final.csv").write_text("x,y\n" + "-2,-2\n2,2\n" * 5)
    (folder / "hidden" / "reference.py").write_text("def predict(X, y, T): return [x for x, in T]")
    return folder


class Calendar:
    """Sets the site's clock."""

    def __init__(self, monkeypatch):
        self._monkeypatch = monkeypatch

    def at(self, moment):
        fixed = datetime.fromisoformat(moment if moment[-6] in "+-" else f"{moment}+00:00")
        self._monkeypatch.setattr(clock, "now", lambda: fixed.astimezone(UTC))


def taken(response):
    assert response.status_code == 303, response.text
    return response


class Class:
    def __init__(self, live, teacher, name="Regression", time_zone="UTC"):
        self.live, self.teacher = live, teacher
        created = teacher.post("/courses", data={"name": name, "time_zone": time_zone})
        self.url = taken(created).headers["location"]
        self.id = int(self.url.rsplit("/", 1)[1])

    @property
    def join_code(self):
        with self.live.site.database.read() as session:
            return session.get(Course, self.id).join_code

    def members(self):
        with self.live.site.database.read() as session:
            found = session.exec(select(Member).where(Member.course_id == self.id))
            return {member.name: member for member in found}

    def learner(self, name="learner"):
        person = self.live.user(name)
        taken(person.post("/courses/join", data={"code": self.join_code}))
        return person

    def assistant(self, name="assistant"):
        person = self.live.user(name)
        taken(self.teacher.post(f"{self.url}/people/add", data={"name": name, "role": "assistant"}))
        return person

    def offer(self, slug, **rules):
        return self.teacher.post(f"{self.url}/assignments/new", data={"slug": slug} | MARCH | rules)

    def assign(self, slug="exam", **rules):
        """The assignment, which the other methods then mean."""
        taken(self.offer(slug, **rules))
        self.assignment = max(self.teacher.api(f"{self.url}/assignments"), key=lambda a: a["id"])
        self.task = f"{self.url}/assignments/{self.assignment['id']}"
        return self.assignment

    def record(self, name):
        return f"{self.task}/learners/{self.members()[name].id}"

    def extend(self, name, due_at):
        return self.teacher.post(f"{self.record(name)}/extension", data={"due_at": due_at})

    def settle(self):
        """Wait for the final rows and rejudges that run in the background."""

        def is_idle():
            with self.live.site.database.read() as session:
                return session.exec(select(QueuedJob)).first() is None

        eventually(is_idle, 90)

    def upload(self, content, name="roster.csv"):
        return self.teacher.post(f"{self.url}/people", files={"file": (name, content)})

    def table(self, path):
        answer = self.teacher.get(path)
        assert answer.status_code == 200, answer.text
        return list(csv.reader(io.StringIO(answer.content.decode("utf-8-sig"))))

    def grades(self):
        """By name, the last assignment's cell in the export."""
        rows = self.table(f"/api/v1{self.url}/gradebook.csv?layout=moodle")[1:]
        return {row[0]: float(row[-1]) if row[-1] else None for row in rows}
