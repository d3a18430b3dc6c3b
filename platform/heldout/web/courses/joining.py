"""The links that let someone into a course."""

from contextlib import suppress
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response

from heldout.errors import ConflictError, InvalidError
from heldout.records.accounts import clean_name
from heldout.services.courses import people, setup
from heldout.services.site import Site
from heldout.web import context
from heldout.web.context import CurrentSite, Viewer
from heldout.web.lanes import PASSWORDS
from heldout.web.pages.forms import FormState, Typed
from heldout.web.pages.rendering import redirect, render

router = APIRouter()


@router.get("/join/{code}")
def join_page(request: Request, site: CurrentSite, viewer: Viewer, code: str) -> Response:
    course = people.course_for_code(site, code)
    if viewer is None:
        return redirect(
            f"/signup?{urlencode({'code': course.join_code, 'next': f'/join/{course.join_code}'})}"
        )
    if any(each.id == course.id for each in setup.my_courses(site, viewer)):
        return redirect(f"/courses/{course.id}")
    return render(request, "courses/join.html", course=course)


def _claim_page(request: Request, site: Site, secret: str, form: FormState) -> Response:
    course, row = people.invitation(site, secret)
    with suppress(InvalidError):  # a roster's "Surname, Name" is no account name
        form.typed.setdefault("name", clean_name(" ".join(reversed(row.name.split(",", 1)))))
    return render(
        request, "courses/claim.html", status=form.status, course=course, row=row, form=form
    )


@router.get("/claim/{secret}")
def claim_page(request: Request, site: CurrentSite, secret: str) -> Response:
    return _claim_page(request, site, secret, FormState())


@router.post("/claim/{secret}")
async def claim(
    request: Request,
    site: CurrentSite,
    viewer: Viewer,
    secret: str,
    name: Typed = "",
    password: Typed = "",
) -> Response:
    def answer() -> Response:
        course, _ = people.invitation(site, secret)
        welcome = redirect(f"/courses/{course.id}", "You are in the course.")
        form = FormState(name=name)
        if viewer is not None:
            with form.catching():
                people.claim(site, viewer, secret)
                return welcome
        else:
            with form.catching("name"):
                clean_name(name)
        if not form.errors:
            with form.catching(name=ConflictError, password=InvalidError):
                context.sign_in(
                    request, welcome, people.claim_with_new_account(site, secret, name, password)
                )
                return welcome
        return _claim_page(request, site, secret, form)

    return await PASSWORDS.run(answer)
