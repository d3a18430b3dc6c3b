"""A course's people: the join code, the roster and its claim links, staff, and dropping out."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response, UploadFile

from heldout.records.course_tables import CourseRole
from heldout.services.access import Seat
from heldout.services.courses import people, roster, setup
from heldout.services.site import Site
from heldout.web.context import CurrentSite, Id, PageNumber, site_url
from heldout.web.courses.shared import InstructorsSeat, StaffSeat, paged
from heldout.web.downloads import csv_download
from heldout.web.pages.forms import FormState, Typed
from heldout.web.pages.rendering import redirect, render

router = APIRouter(prefix="/courses/{course_id}/people")


def _page(
    request: Request,
    site: Site,
    seat: Seat,
    form: FormState,
    page: int = 1,
    imported: roster.RosterResult | None = None,
) -> Response:
    everyone = people.list_people(site, seat.user, seat.course.id)
    return render(
        request,
        "courses/people.html",
        status=form.status,
        seat=seat,
        form=form,
        imported=imported,
        url=site_url(request),
        **paged(everyone, page),
    )


def _back(seat: Seat, notice: str) -> Response:
    return redirect(f"/courses/{seat.course.id}/people", notice)


@router.get("")
def list_people(
    request: Request, site: CurrentSite, seat: StaffSeat, page: PageNumber = 1
) -> Response:
    return _page(request, site, seat, FormState(), page)


@router.post("", max_body_size=roster.MAX_ROSTER_BYTES)
def upload_roster(
    request: Request, site: CurrentSite, seat: InstructorsSeat, file: UploadFile
) -> Response:
    form, imported = FormState(), None
    with form.catching("file"):
        imported = roster.import_roster(
            site, seat.user, seat.course.id, file.file.read(), file.filename or "The roster"
        )
    return _page(request, site, seat, form, imported=imported)


@router.get("/links.csv")
def claim_links(request: Request, site: CurrentSite, seat: InstructorsSeat) -> Response:
    rows = [
        (each.name, each.email, each.student_id, f"{site_url(request)}/claim/{each.claim_secret}")
        for each in people.unclaimed(site, seat.user, seat.course.id)
    ]
    return csv_download([("Name", "Email", "Student ID", "Link"), *rows], "claim-links.csv")


@router.post("/code")
def set_join_code(site: CurrentSite, seat: InstructorsSeat, enabled: Typed = "") -> Response:
    setup.set_join_code(site, seat.user, seat.course.id, enabled=bool(enabled))
    return _back(seat, "Here is the new join code." if enabled else "Nobody can join by code now.")


@router.post("/add")
def add_person(
    request: Request,
    site: CurrentSite,
    seat: InstructorsSeat,
    role: Annotated[CourseRole, Form()],
    name: Typed = "",
) -> Response:
    form = FormState(name=name, role=role)
    with form.catching("name"):
        people.add_person(site, seat.user, seat.course.id, name, role)
        return _back(seat, f"Added {name} as {role}.")
    return _page(request, site, seat, form)


@router.post("/{member_id}")
def set_dropped(
    site: CurrentSite, seat: InstructorsSeat, member_id: Id, dropped: Typed = ""
) -> Response:
    people.set_dropped(site, seat.user, seat.course.id, member_id, dropped=bool(dropped))
    return _back(seat, "Removed. Their work is kept." if dropped else "Back in the course.")
