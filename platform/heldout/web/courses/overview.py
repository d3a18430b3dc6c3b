"""One's courses, and each one's assignments, leaderboard and settings."""

from fastapi import APIRouter, Request, Response

from heldout.records.tables import User
from heldout.services.access import Seat
from heldout.services.courses import boards, gradebook, people, setup
from heldout.services.site import Site
from heldout.wall_time import find_zone, zone_names
from heldout.web.context import CurrentSite, Id, Instructor, PageNumber, SignedIn
from heldout.web.courses.shared import AnySeat, InstructorsSeat, paged
from heldout.web.pages.forms import FormState, Typed
from heldout.web.pages.rendering import redirect, render

router = APIRouter(prefix="/courses")


def _list_page(request: Request, site: Site, user: User, form: FormState) -> Response:
    courses = setup.my_courses(site, user)
    return render(
        request,
        "courses/list.html",
        status=form.status,
        courses=courses,
        form=form,
        zones=zone_names(),
    )


def _course_form(name: str, time_zone: str, **more: object) -> FormState:
    form = FormState(name=name, time_zone=time_zone, **more)
    with form.catching("time_zone"):
        find_zone(time_zone)
    return form


@router.get("")
def list_courses(request: Request, site: CurrentSite, user: SignedIn) -> Response:
    return _list_page(request, site, user, FormState())


@router.post("")
def create(
    request: Request, site: CurrentSite, user: Instructor, name: Typed = "", time_zone: Typed = ""
) -> Response:
    form = _course_form(name, time_zone)
    if not form.errors:
        with form.catching("name"):
            return redirect(f"/courses/{setup.create_course(site, user, name, time_zone)}")
    return _list_page(request, site, user, form)


@router.post("/join")
def join(request: Request, site: CurrentSite, user: SignedIn, code: Typed = "") -> Response:
    form = FormState(code=code)
    with form.catching("code"):
        return redirect(f"/courses/{people.join(site, user, code)}", "You are in the course.")
    return _list_page(request, site, user, form)


@router.get("/{course_id}")
def assignments(request: Request, site: CurrentSite, user: SignedIn, course_id: Id) -> Response:
    book = gradebook.own_gradebook(site, user, course_id)
    return render(request, "courses/assignments.html", seat=book.seat, book=book)


@router.get("/{course_id}/leaderboard")
def leaderboard(
    request: Request, site: CurrentSite, seat: AnySeat, page: PageNumber = 1
) -> Response:
    entries = boards.points_board(site, seat.user, seat.course.id)
    return render(request, "courses/leaderboard.html", seat=seat, **paged(entries, page))


def _settings_page(request: Request, seat: Seat, form: FormState) -> Response:
    return render(
        request,
        "courses/settings.html",
        status=form.status,
        seat=seat,
        form=form,
        zones=zone_names(),
    )


@router.get("/{course_id}/settings")
def settings(request: Request, seat: InstructorsSeat) -> Response:
    return _settings_page(request, seat, FormState(**seat.course.model_dump()))


@router.post("/{course_id}/settings")
def configure(
    request: Request,
    site: CurrentSite,
    seat: InstructorsSeat,
    name: Typed = "",
    time_zone: Typed = "",
    pseudonyms: Typed = "",
) -> Response:
    form = _course_form(name, time_zone, pseudonyms=pseudonyms)
    if not form.errors:
        with form.catching("name"):
            setup.configure_course(
                site, seat.user, seat.course.id, name, time_zone, pseudonyms=bool(pseudonyms)
            )
            return redirect(request.url.path, "Saved.")
    return _settings_page(request, seat, form)
