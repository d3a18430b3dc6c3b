import pytest
from playwright.sync_api import expect

from heldout.authoring.archive import pack_folder
from support.browser import accessibility_faults, fill_in, overflows
from support.drafts import write_draft
from support.folders import edit_config, offset_by, scoring
from support.sites import eventually
from teach.helpers import points, ready_version

MARKUP = "<img src=x onerror=alert(1)>"
HOME = "/teach/challenges/line"


def upload(page, folder):
    file = {"name": "week-1.zip", "mimeType": "application/zip", "buffer": pack_folder(folder)}
    page.set_input_files("[name=file]", file)
    fill_in(page, "Check and upload")


def test_an_instructor_mends_an_upload_and_publishes_it(live, teacher, open_browser, tmp_path):
    folder, page = write_draft(tmp_path / "desk", pionts=3), open_browser(live, "teacher")
    page.goto("/teach")
    upload(page, folder)
    expect(page.locator(".findings")).to_contain_text("Did you mean")
    assert accessibility_faults(page) == []
    edit_config(folder, pionts=None)
    upload(page, folder)
    assert accessibility_faults(page) == []
    page.get_by_role("link", name="Manage it").click()
    assert live.visitor.get("/challenges/week-1").status_code == 404
    fill_in(page, "Publish")
    assert live.visitor.get("/challenges/week-1").status_code == 200


def test_the_page_follows_a_rejudge_to_its_decision(line, live, teacher, gate, open_browser):
    learner, page = live.user(), open_browser(live, "teacher")
    learner.submit(scoring(0.75), "line")
    gate.clear()
    edit_config(line, target=0.8)
    eventually(lambda: teacher.api("/challenges/line/pending"))
    page.goto(HOME)
    expect(page.locator("[data-progress]")).to_have_text("0 of 1")
    gate.set()
    expect(page.get_by_role("region", name="Who loses")).to_contain_text("learner")
    page.on("dialog", lambda dialog: dialog.accept())
    fill_in(page, "Publish this version")
    assert points(learner) == 0


@pytest.mark.parametrize(("width", "scheme"), [(1440, "light"), (390, "dark")])
def test_every_page_fits_is_accessible_and_keeps_text_as_text(
    line, live, teacher, open_browser, width, scheme
):
    learner = live.user("l" * 64)
    learner.submit(f"# {MARKUP}\n{offset_by(0)}", "line")
    learner.submit(f"def predict(a, b, c):\n    raise ValueError('{MARKUP}')", "line")
    learner.submit(scoring(0.75), "line")
    edit_config(line, target=0.8, title=MARKUP)
    ready_version(teacher)
    edit_config(line, **{MARKUP: 1})
    eventually(lambda: live.site.folder_problems)
    viewport = {"width": width, "height": 800}
    page = open_browser(live, "teacher", color_scheme=scheme, viewport=viewport)
    ends = ("", "/held", "/users", "/users/2", "/users/new", "/submissions/1")
    for path in (HOME, f"{HOME}/submissions", *(f"/teach{end}" for end in ends)):
        assert page.goto(path).ok
        assert (accessibility_faults(page), overflows(page)) == ([], False), path
        assert page.locator("main img").count() == 0
    fill_in(page, "Clear")
    assert page.get_by_role("status").inner_text().startswith("Cleared")
