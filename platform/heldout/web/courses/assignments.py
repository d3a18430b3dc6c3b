"""Making and changing an assignment, and its final ranks."""

from datetime import timedelta
from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response
from pydantic import BaseModel

from heldout import clock
from heldout.services.access import Seat
from heldout.services.courses import assigning, boards, gradebook
from heldout.services.courses.assigning import KnownRowsError, Rules
from heldout.services.courses.grades import Task
from heldout.services.site import Site
from heldout.wall_time import read_time
from heldout.web.context import CurrentSite, Id, PageNumber, Text
from heldout.web.courses.shared import (
    AnySeat,
    InstructorsSeat,
    as_typed,
    paged,
    read_count,
    read_number,
)
from heldout.web.pages.forms import FormState
from heldout.web.pages.rendering import redirect, render

router = APIRouter(prefix="/courses/{course_id}/assignments")


class RulesForm(BaseModel):
    slug: Text = ""
    accept_known_rows: Text = ""
    opens_at: Text = ""
    due_at: Text = ""
    attempt_limit: Text = ""
    late_days: Text = ""
    late_percent: Text = ""


TypedRules = Annotated[RulesForm, Form()]


def _read_rules(typed: RulesForm, zone: str, form: FormState) -> Rules | None:
    readers: dict[str, Any] = {
        "opens_at": lambda text: read_time(text, zone, latest=False),
        "due_at": lambda text: read_time(text, zone, latest=True),
        "attempt_limit": read_count,
        "late_days": lambda text: read_count(text) or 0,
        "late_percent": lambda text: read_number(text) or 0,
    }
    values = {}
    for name, read in readers.items():
        with form.catching(name):
            values[name] = read(getattr(typed, name))
    if not form.errors:
        with form.catching():
            return Rules(**values)
    return None


def _form_page(
    request: Request, site: Site, seat: Seat, form: FormState, task: Task | None = None
) -> Response:
    choices = [] if task else assigning.assignable(site, seat.user)
    return render(
        request,
        "courses/rules.html",
        status=form.status,
        seat=seat,
        form=form,
        task=task,
        choices=choices,
    )


@router.get("/new")
def new_page(request: Request, site: CurrentSite, seat: InstructorsSeat) -> Response:
    now, zone = clock.now(), seat.course.time_zone
    due_day = as_typed(now + timedelta(days=7), zone)[:10]
    return _form_page(
        request, site, seat, FormState(opens_at=as_typed(now, zone), due_at=f"{due_day}T23:59")
    )


@router.post("/new")
def create(
    request: Request, site: CurrentSite, seat: InstructorsSeat, typed: TypedRules
) -> Response:
    form = FormState(**typed.model_dump())
    if rules := _read_rules(typed, seat.course.time_zone, form):
        with form.catching("slug", accept_known_rows=KnownRowsError):
            agreed = bool(typed.accept_known_rows)
            assigning.assign(
                site, seat.user, seat.course.id, typed.slug, rules, accept_known_rows=agreed
            )
            return redirect(f"/courses/{seat.course.id}", "Assigned.")
    return _form_page(request, site, seat, form)


@router.get("/{assignment_id}/edit")
def edit_page(
    request: Request, site: CurrentSite, seat: InstructorsSeat, assignment_id: Id
) -> Response:
    task = gradebook.view_task(site, seat, assignment_id)
    rules, zone = task.schedule.assignment, seat.course.time_zone
    typed = {name: as_typed(getattr(rules, name), zone) for name in ("opens_at", "due_at")}
    typed["late_percent"] = str(rules.late_percent).removesuffix(".0")
    return _form_page(request, site, seat, FormState(**rules.model_dump() | typed), task)


@router.post("/{assignment_id}/edit")
def edit(
    request: Request, site: CurrentSite, seat: InstructorsSeat, assignment_id: Id, typed: TypedRules
) -> Response:
    form = FormState(**typed.model_dump())
    if rules := _read_rules(typed, seat.course.time_zone, form):
        assigning.change_rules(site, seat.user, seat.course.id, assignment_id, rules)
        return redirect(f"/courses/{seat.course.id}", "Saved. Grades follow the new rules.")
    return _form_page(request, site, seat, form, gradebook.view_task(site, seat, assignment_id))


@router.post("/{assignment_id}/withdraw")
def withdraw(site: CurrentSite, seat: InstructorsSeat, assignment_id: Id) -> Response:
    assigning.withdraw(site, seat.user, seat.course.id, assignment_id)
    return redirect(f"/courses/{seat.course.id}", "Withdrawn. Its challenge is now a draft.")


@router.get("/{assignment_id}/final")
def final_ranks(
    request: Request, site: CurrentSite, seat: AnySeat, assignment_id: Id, page: PageNumber = 1
) -> Response:
    entries = boards.final_board(site, seat.user, seat.course.id, assignment_id)
    task = gradebook.view_task(site, seat, assignment_id)
    return render(request, "courses/final.html", seat=seat, task=task, **paged(entries, page))
