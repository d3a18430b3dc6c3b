"""Grades for a learning management system, and everyone's code."""

import re
import zipfile
from collections import Counter
from collections.abc import Sequence
from typing import IO

from sqlmodel import col, select

from heldout.records import members
from heldout.records.standings import reviewed
from heldout.records.tables import Submission, User
from heldout.services import access
from heldout.services.courses.gradebook import Gradebook, Row, course_tasks
from heldout.services.site import Site
from heldout.wall_time import on_the_wall

Table = list[Sequence[object]]


def canvas_table(book: Gradebook) -> Table:
    """Canvas wants these five columns in this order, and finds people by an id or by name."""
    identity = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    possible = [task.edition.config.points for task in book.tasks]
    table: Table = [[*identity, *_titles(book)], ["Points Possible", "", "", "", "", *possible]]
    for row in book.rows:
        who = row.member
        table.append(
            [who.name, "", who.student_id, who.login or who.email, who.section, *_cells(row)]
        )
    return table


def moodle_table(book: Gradebook) -> Table:
    """Moodle asks which column identifies people, and takes every later row for a person."""
    table: Table = [["Full name", "ID number", "Email address", "Username", *_titles(book)]]
    for row in book.rows:
        who = row.member
        table.append([who.name, who.student_id, who.email, who.login, *_cells(row)])
    return table


def _titles(book: Gradebook) -> list[str]:
    """Both systems know a column by its title, so equal titles are told apart."""
    uses = Counter(task.edition.config.title for task in book.tasks)
    return [
        title if uses[title := task.edition.config.title] == 1 else f"{title} [{task.edition.slug}]"
        for task in book.tasks
    ]


def _cells(row: Row) -> list[float | str]:
    """An open or pending grade is left empty, which neither system takes for a zero."""
    return ["" if grade.points is None else grade.points for grade in row.grades]


def write_code_zip(site: Site, user: User, course_id: int, into: IO[bytes]) -> None:
    """assignment/learner/submission.py, for every submission of every learner."""
    with site.database.read() as session:
        seat = access.find_staff_seat(session, user, course_id)
        folders = {
            each.user_id: f"{_file_name(each.name)}-{each.id}"
            for each in members.learners(session, course_id)
        }
        with zipfile.ZipFile(into, "w", zipfile.ZIP_DEFLATED) as archive:
            for task in course_tasks(site, session, seat):
                sent = select(Submission).where(
                    Submission.challenge_id == task.edition.challenge_id
                )
                for each in session.exec(sent.order_by(col(Submission.id))):
                    if each.user_id in folders:
                        verdict = reviewed(each.verdict, each.review) or "queued"
                        path = f"{task.edition.slug}/{folders[each.user_id]}/{each.id}-{verdict}.py"
                        when = on_the_wall(each.received_at, seat.course.time_zone)
                        archive.writestr(
                            zipfile.ZipInfo(path, when.timetuple()[:6]),
                            each.code,
                            zipfile.ZIP_DEFLATED,
                        )


def _file_name(name: str) -> str:
    return "-".join(re.findall(r"\w+", name))[:60] or "learner"
