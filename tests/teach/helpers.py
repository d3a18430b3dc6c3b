"""What the tests of the instructor's pages share."""

import html
import re

from heldout.authoring.archive import pack_folder
from support.sites import eventually


def push(person, folder, **params):
    path = f"/api/v1/challenges/{folder.name}"
    return person.put(path, content=pack_folder(folder), params=params)


def text_of(response, status=200):
    """A page's words, with single spaces between them."""
    assert response.status_code == status, response.text
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", response.text)).split())


def ready_version(teacher, slug="line"):
    def look():
        pending = teacher.api(f"/challenges/{slug}/pending", wait=5)
        return pending if pending and pending["ready"] else None

    return eventually(look, 90)


def points(person, slug="line"):
    return person.api(f"/challenges/{slug}/progress")["points"]


def review(person, submission, decision):
    return person.put(f"/api/v1/submissions/{submission['id']}/review", json={"review": decision})
