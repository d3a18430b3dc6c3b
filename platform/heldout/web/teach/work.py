"""Learners' submissions, and decisions on those that are held."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from heldout.grading.results import Verdict
from heldout.records.tables import Review
from heldout.services.teach import challenges, review, work
from heldout.web.context import CurrentSite, Id, Instructor, PageNumber
from heldout.web.pages.forms import FormState
from heldout.web.pages.rendering import redirect, render
from heldout.web.teach.filters import AnyVerdict, Search

router = APIRouter()

VERDICT_CHOICES = [("", "Any"), *((each, each.replace("_", " ").capitalize()) for each in Verdict)]
REVIEW_NOTICES = {
    Review.CLEARED: "Cleared. It counts like any other submission.",
    Review.REJECTED: "Rejected. It earns no points and no rank.",
    None: "The decision is taken back.",
}


@router.get("/challenges/{slug}/submissions")
def submissions_page(
    request: Request,
    site: CurrentSite,
    user: Instructor,
    slug: str,
    page: PageNumber = 1,
    verdict: AnyVerdict = "",
    author: Search = "",
) -> Response:
    return render(
        request,
        "teach/submissions.html",
        listing=challenges.find_listing(site, user, slug),
        found=work.submissions_to(site, user, slug, page, verdict or None, author),
        form=FormState(verdict=verdict, author=author),
        verdicts=VERDICT_CHOICES,
    )


@router.get("/held")
def held_page(
    request: Request,
    site: CurrentSite,
    user: Instructor,
    page: PageNumber = 1,
    decided: bool = False,
) -> Response:
    found = work.held_submissions(site, user, page, decided=decided)
    return render(request, "teach/held.html", found=found, decided=decided)


@router.get("/submissions/{number}")
def submission_page(request: Request, site: CurrentSite, user: Instructor, number: Id) -> Response:
    return render(request, "teach/submission.html", work=work.view_work(site, user, number))


@router.post("/submissions/{number}/review")
def decide(
    site: CurrentSite,
    user: Instructor,
    number: Id,
    decision: Annotated[Review | None, Form()] = None,
) -> Response:
    review.decide(site, user, number, decision)
    return redirect(f"/teach/submissions/{number}", REVIEW_NOTICES[decision])
