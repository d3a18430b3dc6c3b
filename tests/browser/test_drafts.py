import pytest
from playwright.sync_api import expect

from support.browser import editor_lines, fill_in, write_code
from support.sites import PASSWORD, eventually
from support.solutions import PASSING

PAGE = "/challenges/noisy-quadratic"
DRAFT = "# mine: é ∑"


@pytest.fixture
def page(live, open_browser):
    live.user()
    page = open_browser(live, "learner")
    page.goto(PAGE)
    write_code(page, DRAFT)
    return page


def sign_in(page, name):
    page.goto(f"/login?next={PAGE}")
    fill_in(page, "Sign in", name=name, password=PASSWORD)


def test_a_draft_survives_a_reload_and_is_hidden_from_the_next_user(live, page):
    page.reload()
    assert editor_lines(page) == [DRAFT]

    fill_in(page, "Sign out")
    page.goto(PAGE)
    assert editor_lines(page)[0].startswith("def predict")
    stored = page.evaluate("Object.values(localStorage)")
    assert len(stored) == 1 and b"mine" not in bytes.fromhex(stored[0])

    live.user("other")
    sign_in(page, "other")
    assert editor_lines(page)[0].startswith("def predict")
    write_code(page, "# theirs")
    fill_in(page, "Sign out")
    sign_in(page, "learner")
    assert editor_lines(page) == [DRAFT]


def test_a_draft_survives_an_expired_login_and_the_submission_goes_on(page):
    page.context.clear_cookies()
    write_code(page, PASSING)
    page.click("#submit")
    expect(page.get_by_role("dialog")).to_contain_text("expired")
    fill_in(page, "Sign in", password=PASSWORD)
    expect(page.locator("#submission .verdict")).to_contain_text("Passed")
    assert editor_lines(page) == PASSING.split("\n")


def test_a_tab_left_open_drops_the_code_of_a_user_who_has_signed_out(page):
    page.context.clear_cookies()
    with page.expect_navigation():
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    assert editor_lines(page)[0].startswith("def predict")


def test_signing_in_does_not_submit_a_draft_that_was_not_in_view(page):
    fill_in(page, "Sign out")
    page.goto(PAGE)
    page.click("#submit")
    sign_in(page, "learner")
    assert editor_lines(page) == [DRAFT]
    expect(page.locator("#submission")).to_be_hidden()


def test_code_written_as_a_visitor_does_not_destroy_the_accounts_draft(page):
    fill_in(page, "Sign out")
    page.goto(PAGE)
    write_code(page, "# as a visitor")
    sign_in(page, "learner")
    assert editor_lines(page) == ["# as a visitor"]
    page.get_by_role("button", name="Previous code").click()
    assert editor_lines(page) == [DRAFT]


def test_a_reset_can_be_taken_back_even_after_a_reload(page):
    page.get_by_role("button", name="Reset to starter").click()
    page.reload()
    assert editor_lines(page)[0].startswith("def predict")
    page.get_by_role("button", name="Previous code").click()
    assert editor_lines(page) == [DRAFT]


def test_two_tabs_keep_one_draft(page):
    second = page.context.new_page()
    second.goto(PAGE)
    write_code(second, "# newer")
    assert eventually(lambda: editor_lines(page) == ["# newer"])


def test_a_file_opens_as_windows_saves_it_and_a_wrong_one_changes_nothing(page):
    def open_file(content):
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Open file").click()
        chooser.value.set_files({"name": "a.py", "mimeType": "text/plain", "buffer": content})

    for content, complaint in ((b"#" * 300_000, "over 256 KB"), (b"\x80\0", "not UTF-8")):
        open_file(content)
        expect(page.locator("#saved")).to_contain_text(complaint)
        assert editor_lines(page) == [DRAFT]
    open_file("a = 'é'\r\nb = 2".encode("utf-8-sig"))
    expect(page.locator("#saved")).to_have_text("Draft saved")
    assert editor_lines(page) == ["a = 'é'", "b = 2"]


def test_a_draft_that_cannot_be_stored_says_so(page):
    page.evaluate("""() => {
        for (let size = 1 << 22; size; size >>= 1)
            try { localStorage.setItem(size, "x".repeat(size)) } catch {}
    }""")
    write_code(page, PASSING)
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
