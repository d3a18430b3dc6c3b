"""The gradebook, and one learner's record on one assignment."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from heldout.records.tables import MAX_ID
from heldout.services import submissions
from heldout.services.access import Seat
from heldout.services.courses import assigning, boards, gradebook
from heldout.services.site import Site
from heldout.wall_time import read_time
from heldout.web.context import CurrentSite, Id, PageNumber
from heldout.web.courses.shared import AnySeat, InstructorsSeat, StaffSeat, as_typed, read_number
from heldout.web.pages.forms import FormState, Typed
from heldout.web.pages.rendering import redirect, render

router = APIRouter(prefix="/courses/{course_id}")

RECORD = "/assignments/{assignment_id}/learners/{member_id}"


@router.get("/gradebook")
def gradebook_page(
    request: Request, site: CurrentSite, seat: StaffSeat, page: PageNumber = 1, search: str = ""
) -> Response:
    book = gradebook.gradebook(site, seat.user, seat.course.id, page, search)
    return render(request, "courses/gradebook.html", seat=seat, book=book, page=page, search=search)


def _record_page(
    request: Request, site: Site, seat: Seat, assignment_id: int, member_id: int, form: FormState
) -> Response:
    record = gradebook.learner_record(site, seat.user, seat.course.id, assignment_id, member_id)
    if extended := record.task.schedule.extensions.get(member_id):
        form.typed.setdefault("due_at", as_typed(extended, seat.course.time_zone))
    return render(
        request, "courses/record.html", status=form.status, seat=seat, record=record, form=form
    )


def _back(seat: Seat, assignment_id: int, member_id: int, notice: str) -> Response:
    path = RECORD.format(assignment_id=assignment_id, member_id=member_id)
    return redirect(f"/courses/{seat.course.id}{path}", notice)


@router.get(RECORD)
def record_page(
    request: Request, site: CurrentSite, seat: AnySeat, assignment_id: Id, member_id: Id
) -> Response:
    return _record_page(request, site, seat, assignment_id, member_id, FormState())


@router.post(f"{RECORD}/extension")
def extend(
    request: Request,
    site: CurrentSite,
    seat: InstructorsSeat,
    assignment_id: Id,
    member_id: Id,
    due_at: Typed = "",
) -> Response:
    form = FormState(due_at=due_at)
    with form.catching("due_at"):
        moment = read_time(due_at, seat.course.time_zone, latest=True) if due_at else None
        assigning.extend(site, seat.user, seat.course.id, assignment_id, member_id, moment)
        return _back(seat, assignment_id, member_id, "Extended." if moment else "No extension.")
    return _record_page(request, site, seat, assignment_id, member_id, form)


@router.post(f"{RECORD}/override")
def override(
    request: Request,
    site: CurrentSite,
    seat: StaffSeat,
    assignment_id: Id,
    member_id: Id,
    grade: Typed = "",
    reason: Typed = "",
) -> Response:
    form = FormState(grade=grade, reason=reason)
    with form.catching():
        gradebook.override_grade(
            site, seat.user, seat.course.id, assignment_id, member_id, read_number(grade), reason
        )
        return _back(seat, assignment_id, member_id, "The grade is changed.")
    return _record_page(request, site, seat, assignment_id, member_id, form)


@router.post("/assignments/{assignment_id}/choice")
def choose(
    site: CurrentSite,
    seat: AnySeat,
    assignment_id: Id,
    submission: Annotated[int | None, Form(ge=1, le=MAX_ID)] = None,
) -> Response:
    boards.choose(site, seat.user, seat.course.id, assignment_id, submission)
    return _back(seat, assignment_id, seat.member.id, "Your choice is saved.")


@router.get("/submissions/{number}")
def submission_page(request: Request, site: CurrentSite, seat: AnySeat, number: Id) -> Response:
    view = submissions.view_submission(site, seat.user, number)
    code = submissions.submitted_code(site, seat.user, number)
    return render(request, "courses/submission.html", seat=seat, submission=view, code=code)
