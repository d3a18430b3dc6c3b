"""Courses as JSON, and their downloads."""

import io
from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Body, Response
from pydantic import BaseModel

from heldout.services.courses import boards, exports, gradebook, people, setup
from heldout.services.courses.grades import Status
from heldout.services.leaderboards import PointsEntry
from heldout.web.context import CurrentSite, Id, SignedIn, Text
from heldout.web.downloads import csv_download, download

router = APIRouter(tags=["courses"])

LAYOUTS = {"canvas": exports.canvas_table, "moodle": exports.moodle_table}


class AssignmentView(BaseModel):
    id: int
    slug: str
    title: str
    points: int
    opens_at: datetime
    due_at: datetime  # with the reader's extension
    closes_at: datetime
    attempt_limit: int | None
    late_percent: float
    my_status: Status | None  # none for staff
    my_grade: float | None


class PointsBoard(BaseModel):
    entries: list[PointsEntry]


class FinalBoard(BaseModel):
    entries: list[boards.FinalEntry]


@router.get("")
def my_courses(site: CurrentSite, user: SignedIn) -> list[setup.CourseView]:
    return setup.my_courses(site, user)


@router.post("/join")
def join(
    site: CurrentSite, user: SignedIn, code: Annotated[Text, Body(embed=True)]
) -> setup.CourseView:
    joined = people.join(site, user, code)
    return next(each for each in setup.my_courses(site, user) if each.id == joined)


@router.get("/{course_id}/assignments")
def assignments(site: CurrentSite, user: SignedIn, course_id: Id) -> list[AssignmentView]:
    book = gradebook.own_gradebook(site, user, course_id)
    return [
        AssignmentView(
            **task.schedule.assignment.model_dump(exclude={"due_at"}),
            slug=task.edition.slug,
            title=task.edition.config.title,
            points=task.edition.config.points,
            due_at=task.schedule.due(book.seat.member),
            closes_at=task.schedule.closes(book.seat.member),
            my_status=book.rows[0].grades[at].status if book.rows else None,
            my_grade=book.rows[0].grades[at].points if book.rows else None,
        )
        for at, task in enumerate(book.tasks)
    ]


@router.get("/{course_id}/leaderboard")
def points_board(site: CurrentSite, user: SignedIn, course_id: Id) -> PointsBoard:
    return PointsBoard(entries=boards.points_board(site, user, course_id))


@router.get("/{course_id}/assignments/{assignment_id}/final")
def final_board(site: CurrentSite, user: SignedIn, course_id: Id, assignment_id: Id) -> FinalBoard:
    return FinalBoard(entries=boards.final_board(site, user, course_id, assignment_id))


@router.get("/{course_id}/gradebook.csv", response_class=Response)
def gradebook_csv(
    site: CurrentSite, user: SignedIn, course_id: Id, layout: Literal["canvas", "moodle"] = "canvas"
) -> Response:
    book = gradebook.gradebook(site, user, course_id)
    return csv_download(LAYOUTS[layout](book), f"{book.seat.course.name} grades ({layout}).csv")


@router.get("/{course_id}/code.zip", response_class=Response)
def code_zip(site: CurrentSite, user: SignedIn, course_id: Id) -> Response:
    archive = io.BytesIO()
    exports.write_code_zip(site, user, course_id, archive)
    return download(archive.getvalue(), f"course-{course_id}-code.zip", "application/zip")
