"""The instructor's first page, and the upload of a zip."""

from pathlib import PurePath

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile

from heldout.authoring.archive import MAX_ZIP_BYTES
from heldout.errors import ConflictError, InvalidError
from heldout.grading.metrics import METRICS
from heldout.records.tables import State
from heldout.services.signup import signup_policy
from heldout.services.teach import challenges, uploads, users, work
from heldout.web.context import CurrentSite, Instructor, is_local, site_url
from heldout.web.pages.forms import FormState
from heldout.web.pages.rendering import redirect, render
from heldout.web.teach.lanes import CHECKS

router = APIRouter()

FORM_BYTES = 1 << 16  # what the form adds to the zip


@router.get("")
def overview(request: Request, site: CurrentSite, user: Instructor) -> Response:
    return render(
        request,
        "teach/overview.html",
        managed=challenges.list_managed(site, user),
        broken=challenges.broken_folders(site, user),
        held=work.held_submissions(site, user, 1, decided=False),
        join_code=users.join_code(site, user),
        policy=signup_policy(site, local=is_local(request)),
        url=site_url(request),
        form=FormState(),
    )


@router.post("/join-code")
def renew_join_code(site: CurrentSite, user: Instructor) -> Response:
    code = users.join_code(site, user, renew=True)
    return redirect("/teach", f"The join code is now {code}. The old one no longer works.")


@router.get("/upload")
def upload_page(request: Request, user: Instructor) -> Response:
    return render(request, "teach/upload.html", form=FormState(), upload=None)


@router.post("/upload", max_body_size=MAX_ZIP_BYTES + FORM_BYTES)
async def upload(request: Request, site: CurrentSite, user: Instructor) -> Response:
    # Declared fields would be read, to the last byte, before anyone asked who sends them.
    async with request.form(max_files=1, max_fields=2) as fields:
        form = FormState(slug=_text(fields, "slug"), state=_text(fields, "state"))
        state = State.PUBLISHED if form.typed["state"] == State.PUBLISHED else State.DRAFT
        answer = None
        with form.catching("file", slug=ConflictError):
            file = fields.get("file")
            if not isinstance(file, UploadFile) or not file.filename:
                raise InvalidError("Choose a zip of a challenge folder.")
            slug = _text(fields, "slug") or PurePath(file.filename).stem
            with form.catching("slug"):
                await run_in_threadpool(uploads.require_uploadable, site, user, slug)
            if not form.errors:
                content = await file.read()
                answer = await CHECKS.run(
                    uploads.upload, site, user, slug, content, if_new=state, if_known=None
                )
    status = 422 if answer and not answer.accepted else form.status
    return render(
        request, "teach/upload.html", status=status, form=form, upload=answer, metrics=METRICS
    )


def _text(fields: FormData, name: str) -> str:
    value = fields.get(name)
    return value.strip() if isinstance(value, str) else ""
