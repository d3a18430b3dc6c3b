import re

from playwright.sync_api import expect

from support.browser import editor_lines, fill_in, write_code
from support.folders import edit_config
from support.sites import PASSWORD
from support.solutions import BELOW_TARGET, NOT_PYTHON, PASSING, RAISING, sleeping

PAGE = "/challenges/noisy-quadratic"


def workbench(live, open_browser):
    learner = live.user()
    page = open_browser(live, "learner")
    page.goto(PAGE)
    return learner, page


def test_a_visitor_signs_up_without_losing_code_and_reaches_both_boards(live, open_browser):
    page = open_browser(live)
    page.goto("/")
    page.get_by_role("link", name="Try the first challenge").click()
    write_code(page, PASSING)
    page.click("#run")
    fill_in(page, "Create account", name="learner", password=PASSWORD)

    expect(page.locator("#practice .verdict")).to_contain_text("On target")
    assert editor_lines(page) == PASSING.split("\n")
    expect(page.locator("#practice")).to_contain_text("Training rowsYour modelNo data")

    page.click("#submit")
    result = page.locator("#submission")
    expect(result.locator(".stats")).to_contain_text("Points+25earned nowRank1of 1")
    expect(result.get_by_role("img")).to_have_accessible_name(re.compile("0.26, target 0.88"))
    expect(page.locator("#attempts")).to_contain_text("49 attempts left, resets in")
    expect(page.locator("#solved")).to_be_visible()
    page.click("#run")
    expect(page.locator("#practice")).to_contain_text("True curve")

    page.goto(f"{PAGE}/leaderboard")
    expect(page.locator("tr.mine")).to_contain_text(re.compile(r"1\s+learner You\s+.*0\.94"))
    page.get_by_role("link", name="Overall").click()
    expect(page.locator("tr.mine")).to_contain_text(re.compile(r"learner You\s+125"))
    page.get_by_role("link", name="learner").click()
    expect(page.get_by_role("region", name="Solved challenges")).to_contain_text("Noisy quadratic")


def test_the_keyboard_alone_indents_runs_submits_and_leaves(live, open_browser):
    learner, page = workbench(live, open_browser)
    write_code(page, "x")
    page.keyboard.press("Tab")
    page.keyboard.type("y")
    assert editor_lines(page) == ["x    y"]

    write_code(page, BELOW_TARGET)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#practice .verdict")).to_contain_text("Below target")
    assert learner.api("/submissions") == []
    page.keyboard.press("Meta+Shift+Enter")
    expect(page.locator("#submission .verdict")).to_contain_text("0.2600")
    assert editor_lines(page) == BELOW_TARGET.split("\n")

    page.keyboard.press("Escape")
    expect(page.locator("#run")).to_be_focused()
    page.focus("#problem-tab")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#history")).to_be_visible()


def test_a_run_shows_prints_figures_scores_plots_and_a_diagnosis(live, open_browser):
    _, page = workbench(live, open_browser)
    drawing = "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nprint('hello')\n"
    write_code(page, drawing + BELOW_TARGET)
    page.click("#run")
    result = page.locator("#practice")
    expect(result.locator(".printed")).to_have_text("hello")
    expect(result.get_by_role("img", name="Your figure 1")).not_to_have_js_property(
        "naturalWidth", 0
    )
    expect(result.get_by_role("list", name="Diagnosis")).to_contain_text("curve")
    expect(result.get_by_role("region", name="Scores")).to_contain_text("R²MSERMSEMAETraining")
    expect(result.get_by_role("region", name="Folds").locator("td")).to_have_count(6)
    for title in ("Your fit", "Predicted against actual", "Residuals"):
        expect(result.get_by_role("img", name=title).locator("circle")).to_have_count(30)


def test_a_series_is_explored_forecast_and_folded_on_request(start_site, open_browser):
    live = start_site(slugs=["honolulu-simulated"])
    live.user()
    page = open_browser(live, "learner")
    page.goto("/challenges/honolulu-simulated")
    page.get_by_role("tab", name="Data").click()
    data = page.locator("#data")
    expect(data.get_by_role("img", name="over time").locator("svg")).to_be_visible()
    expect(data.get_by_role("img", name="Correlations").locator("rect")).to_have_count(64)
    expect(data.locator("tbody tr")).to_have_count(8)
    page.get_by_label("Plot the label against").select_option("lag_4")
    expect(data.get_by_role("img", name="against lag_4").locator("circle")).to_have_count(1000)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    assert download.value.path().read_text().startswith("lag_7,")

    page.click("#run")
    expect(page.get_by_role("img", name="Forecast against truth").locator("svg")).to_be_visible()
    expect(page.get_by_role("img", name="lean on").locator("rect")).to_have_count(7)
    page.get_by_role("button", name="five folds").click()
    expect(page.get_by_role("heading", name="Folds, in time order")).to_be_visible()


def test_the_failing_line_is_marked_until_the_code_changes(live, open_browser):
    _, page = workbench(live, open_browser)
    marked = page.locator(".cm-line.failing-line")
    write_code(page, RAISING)
    page.click("#run")
    expect(marked).to_contain_text("raise ValueError")
    page.get_by_role("button", name="Go to line 2").click()
    page.keyboard.type(" ")
    expect(marked).to_have_count(0)

    write_code(page, NOT_PYTHON)
    page.click("#submit")
    expect(marked).to_contain_text("def predict")
    expect(page.locator("#submission")).to_contain_text("50this one was free")

    write_code(page, "x = 1")
    page.click("#run")
    expect(page.locator("#practice .message code")).to_contain_text("def predict")


def test_a_waiting_submission_shows_its_place_and_survives_a_reload(live, open_browser):
    learner, page = workbench(live, open_browser)
    write_code(page, PASSING)
    learner.offer(sleeping(6), wait=0)
    page.click("#submit")
    expect(page.locator("#submission")).to_contain_text("in the queue")
    page.reload()
    expect(page.locator("#submission .verdict")).to_contain_text("Passed")


def test_submitting_again_after_a_lost_answer_costs_one_attempt(live, open_browser, browser_faults):
    learner, page = workbench(live, open_browser)

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.route("**/submissions?wait=*", lose_the_answer, times=1)
    write_code(page, PASSING)
    page.click("#submit")
    expect(page.locator("#submission")).to_contain_text("did not answer")
    browser_faults.remove("Failed to load resource: net::ERR_FAILED")
    page.click("#submit")
    expect(page.locator("#submission .verdict")).to_contain_text("Passed")
    assert len(learner.api("/submissions")) == 1


def test_a_spent_quota_is_explained(start_site, open_browser):
    learner, page = workbench(start_site(submissions_per_day=1), open_browser)
    learner.submit(BELOW_TARGET)
    page.click("#submit")
    expect(page.locator("#submission").get_by_role("alert")).to_contain_text("attempts")


def test_history_charts_the_scores_and_restores_code(live, open_browser):
    learner, page = workbench(live, open_browser)
    for code in (BELOW_TARGET, RAISING, PASSING):
        learner.submit(code)
    page.get_by_role("tab", name="History").click()
    entries = page.locator(".submissions summary")
    expect(entries).to_contain_text(["+25 points", "Error", "0.2600"])
    expect(page.get_by_role("img", name="Score over time").locator("circle")).to_have_count(2)
    entries.last.click()
    page.get_by_role("button", name="Restore into the editor").click()
    assert editor_lines(page) == BELOW_TARGET.split("\n")


def test_hints_open_one_at_a_time_and_the_reference_leaves_no_trace(live, open_browser):
    learner, page = workbench(live, open_browser)
    before = learner.api(f"{PAGE}/progress")
    page.get_by_role("tab", name="Hints").click()
    expect(page.locator(".hints summary:visible")).to_have_count(1)
    page.get_by_text("Hint 1").click()
    expect(page.locator(".hints summary:visible")).to_have_count(2)
    expect(page.locator(".hints .prose:visible")).to_have_count(1)

    assert "column_stack" not in page.content()
    page.click("#reveal")
    expect(page.locator("#reference")).to_contain_text("column_stack")
    assert learner.api(f"{PAGE}/progress") == before


def test_the_server_keeps_the_clock_of_a_timed_run(live, open_browser):
    learner, page = workbench(live, open_browser)
    clock = page.get_by_role("timer")
    expect(clock).to_be_hidden()
    page.get_by_role("button", name="Start timed run").click()
    expect(clock).to_have_text(re.compile(r"^9:[0-5]\d$"))

    elsewhere = open_browser(live, "learner")
    elsewhere.clock.install(time=0)
    elsewhere.goto(PAGE)
    expect(elsewhere.get_by_role("timer")).to_have_text(re.compile(r"^9:[0-5]\d$"))
    elsewhere.clock.fast_forward("10:00")
    expect(elsewhere.locator("#timed-note")).to_have_text("Time is up")

    page.reload()
    expect(clock).to_be_visible()
    write_code(page, PASSING)
    page.click("#submit")
    expect(clock).to_be_hidden()
    minutes, seconds = divmod(learner.api(f"{PAGE}/progress")["best_solve_seconds"], 60)
    expect(page.locator("#timed-note")).to_have_text(f"Solved in {minutes}:{seconds:02}")


def test_statements_columns_prints_and_labels_stay_text(start_site, open_browser):
    markup = "<img src=x onerror=alert(1)></script><b>"
    folder = start_site().challenges / "noisy-quadratic"
    edit_config(folder, title=markup, hints=[markup], baseline_name=markup, teaches=[markup])
    (folder / "statement.md").write_text(f"{markup} $\\text{{{markup}}}$ [a](javascript:alert(1))")
    (folder / "starter.py").write_text(f"print({markup!r})\n{PASSING}")
    for rows in folder.rglob("*.csv"):
        rows.write_text(rows.read_text().replace("x", markup, 1))
    live = start_site()
    learner = live.user("O'Name")
    learner.post("/api/v1/tokens", json={"label": markup})
    page = open_browser(live, "O'Name")

    def assert_inert():
        expect(page.locator("main").get_by_text(markup).first).to_be_visible()
        expect(page.locator("main img, [onerror], a[href^=javascript]")).to_have_count(0)

    page.goto(PAGE)
    page.click("#run")
    expect(page.locator(".printed")).to_have_text(markup)
    expect(page.locator("#preview svg")).to_contain_text(markup)
    assert_inert()
    write_code(page, f"def predict(a, b, c):\n    raise ValueError({markup!r})")
    page.click("#submit")
    expect(page.locator("#submission .message")).to_contain_text(markup)
    assert_inert()
    learner.submit(PASSING)
    for path in ("/", "/profile", f"{PAGE}/leaderboard"):
        page.goto(path)
        assert_inert()
    expect(page.locator("tr.mine bdi")).to_have_text("O'Name")
