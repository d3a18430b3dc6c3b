import re

import pytest
from playwright.sync_api import expect

from heldout.services import leaderboards
from support.browser import accessibility_faults, fill_in, overflows, write_code
from support.folders import scoring, write_line_challenge
from support.sites import PASSWORD
from support.solutions import BELOW_TARGET, PASSING

PAGE = "/challenges/noisy-quadratic"
SET_HIDDEN = """hidden => {
    Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
    document.dispatchEvent(new Event("visibilitychange"));
}"""


def test_home_filters_by_words_and_status_and_says_what_to_try(start_site, open_browser):
    live = start_site(slugs=["noisy-quadratic", "f2-parabola", "f3-jump"])
    learner = live.user()
    learner.submit(PASSING)
    learner.submit(BELOW_TARGET, "f3-jump")
    page = open_browser(live, "learner")
    page.goto("/")
    shown = page.locator(".trail li:visible")
    expect(page.locator(".next")).to_contain_text("The jump")
    expect(shown).to_have_count(3)
    page.get_by_label("Status").select_option("Solved")
    expect(shown).to_have_text([re.compile(r"Noisy quadratic.*R² 0\.94", re.S)])
    page.get_by_role("searchbox").fill("PARABOLA")
    page.reload()
    expect(page.get_by_text("No challenge matches")).to_be_visible()
    page.get_by_role("button", name="Clear the filters").click()
    expect(shown).to_have_count(3)


def test_a_board_updates_live_and_a_hidden_tab_gives_up_its_stream(live, open_browser):
    page = open_browser(live)
    page.goto(f"{PAGE}/leaderboard")
    expect(page.get_by_text("No scores yet")).to_be_visible()
    live.user().submit(BELOW_TARGET)
    rows = page.locator("#entries tr")
    expect(rows).to_contain_text(["Target", "learner", "Baseline"])
    expect(page.get_by_text("No scores yet")).to_be_hidden()

    with page.expect_event("requestfailed", lambda request: request.url.endswith("/events")):
        page.evaluate(SET_HIDDEN, True)
    live.user("other").submit(PASSING)
    page.evaluate(SET_HIDDEN, False)
    expect(rows).to_contain_text(["other", "Target", "learner", "Baseline"])


def test_a_paged_board_pins_my_row_and_draws_each_line_where_it_falls(
    tmp_path, start_site, open_browser, monkeypatch
):
    monkeypatch.setattr(leaderboards, "PAGE_SIZE", 2)
    write_line_challenge(tmp_path / "challenges" / "line")
    live = start_site(slugs=())
    for name, score in {"first": 0.9, "second": 0.8, "third": 0.6, "learner": 0.2}.items():
        live.user(name).submit(scoring(score), "line")
    page = open_browser(live, "learner")
    page.goto("/challenges/line/leaderboard")
    names = page.locator("#entries th")
    expect(names).to_have_text(["learner You", "first", "second"])
    page.get_by_role("link", name="Next").click()
    expect(names).to_have_text(["third", "Target", "learner You", "Baseline"])


def test_a_token_is_made_copied_and_revoked_only_once_confirmed(live, open_browser):
    live.user()
    page = open_browser(live, permissions=["clipboard-read"])
    page.goto("/profile")
    fill_in(page, "Sign in", name="learner", password=PASSWORD)
    fill_in(page, "Create token", label="laptop")
    page.get_by_role("button", name="Copy").click()
    script = live.client(token=page.evaluate("navigator.clipboard.readText()"))
    revoke = page.get_by_role("row", name="laptop").get_by_role("button", name="Revoke")
    revoke.click()  # Playwright answers no
    assert script.api("/me")["name"] == "learner"
    page.once("dialog", lambda dialog: dialog.accept())
    revoke.click()
    expect(page.get_by_role("status")).to_have_text("The token is revoked.")
    assert script.get("/api/v1/me").status_code == 401


def test_only_the_workbench_loads_the_editor_and_the_plots(live, open_browser):
    page = open_browser(live)
    loaded = []
    page.on("request", lambda request: loaded.append(request.url))
    for path in ("/", "/login", "/leaderboard"):
        page.goto(path)
    assert not any(re.search("workbench|plots", url) for url in loaded)
    page.goto(PAGE)
    expect(page.locator("#preview circle")).to_have_count(30)
    assert any("plots" in url for url in loaded)


def test_a_chosen_theme_outlasts_the_page(live, open_browser):
    page = open_browser(live, color_scheme="light")
    page.goto("/")
    page.get_by_role("button", name="light and dark").click()
    page.goto("/cli")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


@pytest.mark.parametrize(("width", "scheme"), [(1440, "light"), (390, "dark")])
def test_every_page_is_accessible_and_fits(tmp_path, start_site, open_browser, width, scheme):
    live = start_site(slugs=["noisy-quadratic", "honolulu-next-day"], sources=tmp_path)
    name = "W" * 64
    live.user(name).submit(PASSING)
    options = {"viewport": {"width": width, "height": 850}, "color_scheme": scheme}

    def check(page):
        assert accessibility_faults(page) == [], page.url
        assert not overflows(page), page.url

    visitor, page = open_browser(live, **options), open_browser(live, name, **options)
    for path in ("/", "/login", "/signup", "/cli", "/nowhere", "/challenges/honolulu-next-day"):
        visitor.goto(path)
        check(visitor)
    visitor.click("#hints-tab")
    visitor.click("#reveal")
    check(visitor)
    for path in ("/", "/profile", "/leaderboard", f"{PAGE}/leaderboard", PAGE):
        page.goto(path)
        check(page)
    write_code(page, BELOW_TARGET)
    for tab, action, result in (("data", "run", "practice"), ("history", "submit", "submission")):
        page.click(f"#{tab}-tab")
        page.click(f"#{action}")
        expect(page.locator(f"#{result} .verdict")).to_be_visible()
        expect(page.locator(f"#{tab} .canvas svg").first).to_be_visible()
        check(page)
