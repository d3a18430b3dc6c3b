"""Fixtures: a real Chromium.

Every page fails its test on a console error, a breach of the content security policy or a request
to another host. A 4xx answer is no such error: forms and refusals use them.
"""

import re
import shutil
from urllib.parse import urlsplit

import pytest

from support.places import ROOT

AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
REFUSAL = re.compile(r"Failed to load resource: .* status of 4\d\d")
PATIENCE_MS = 30_000


@pytest.fixture(scope="module")
def browser():
    """For one module only: while it lives, Playwright's event loop holds the main thread."""
    from playwright.sync_api import expect, sync_playwright

    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("Chromium is not installed")
    expect.set_options(timeout=PATIENCE_MS)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium) as it,
    ):
        yield it


@pytest.fixture
def browser_faults():
    """What went wrong in this test's pages. A test that causes a fault on purpose clears it."""
    faults = []
    yield faults
    assert not faults


@pytest.fixture
def open_browser(browser, browser_faults):
    """open_browser(site, name=None, **context options) is a page in a browser of its own.

    With a name, it is signed in to that account, which `site.user(name)` has made.
    """
    from support.sites import PASSWORD

    contexts = []

    def open_page(site, name=None, **options):
        defaults = {"base_url": site.url, "viewport": {"width": 1440, "height": 900}}
        contexts.append(context := browser.new_context(**defaults | options))
        context.set_default_timeout(PATIENCE_MS)
        watch(context, site.url, browser_faults)
        if name is not None:
            credentials = {"name": name, "password": PASSWORD}
            assert context.request.post("/api/v1/session", data=credentials).ok
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()


def watch(context, url, faults):
    def on_console(message):
        if message.type == "error" and not REFUSAL.match(message.text):
            faults.append(message.text)

    def on_request(request):
        if urlsplit(request.url).netloc not in ("", urlsplit(url).netloc):
            faults.append(f"A request to another host: {request.url}")

    context.on("console", on_console)  # breaches of the policy are logged here too
    context.on("weberror", lambda failure: faults.append(str(failure.error)))
    context.on("request", on_request)


def accessibility_faults(page):
    """axe's serious and critical findings on the page as it stands."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())
    found = page.evaluate("axe.run({preload: false, resultTypes: ['violations']})")["violations"]
    return [
        f"{violation['id']}: {node['html'][:200]}"
        for violation in found
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]


def overflows(page):
    """The page is wider than its window."""
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def write_code(page, code):
    """Replaces what the workbench's editor holds."""
    page.locator(".cm-content").click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(code)


def editor_lines(page):
    page.locator(".cm-line").first.wait_for()
    return page.locator(".cm-line").all_text_contents()


def fill_in(page, button, **fields):
    """Types into the fields with these names, and presses the button."""
    for name, value in fields.items():
        page.locator(f"[name={name}]").fill(value)
    with page.expect_navigation():
        page.get_by_role("button", name=button, exact=True).click()
