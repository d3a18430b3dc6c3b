"""A real site for a test: database, sandbox and HTTP server, in this process."""

import shutil
import socket
import threading
import time
from contextlib import ExitStack, contextmanager

import httpx2

from heldout.paths import BUNDLED_CHALLENGES
from heldout.records.tables import Role
from heldout.services import login, operator
from heldout.services.running import running
from heldout.services.site import open_site
from heldout.settings import Settings
from heldout.web.server import Server

PASSWORD = "a long password"


def eventually(condition, seconds=30):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.03)
    return value


class Person(httpx2.Client):
    """An HTTP client with a user's token, or a visitor's without."""

    def __init__(self, url, name=None, token=None):
        headers = {"authorization": f"Bearer {token}"} if token else {}
        super().__init__(base_url=url, headers=headers, timeout=90, trust_env=False, verify=False)
        self.name, self.token = name, token

    def api(self, path, **params):
        response = self.get(f"/api/v1{path}", params=params)
        assert response.status_code == 200, response.text
        return response.json()

    def offer(self, code, slug="noisy-quadratic", kind="submissions", wait=60, **options):
        path = f"/api/v1/challenges/{slug}/{kind}"
        return self.post(path, params={"wait": wait}, json={"code": code}, **options)

    def submit(self, code, slug="noisy-quadratic", kind="submissions"):
        response = self.offer(code, slug, kind)
        assert response.status_code == 200, response.text
        return response.json()

    def practise(self, code, slug="noisy-quadratic"):
        return self.submit(code, slug, "runs")


class LiveSite:
    def __init__(self, site, url, stack):
        self.site, self.url, self._stack = site, url, stack
        self.challenges = site.settings.challenges[0]
        self.visitor = self.client()

    def client(self, name=None, token=None):
        return self._stack.enter_context(Person(self.url, name, token))

    def user(self, name="learner", role=Role.LEARNER):
        """A new account, whose password is PASSWORD."""
        link, token = operator.add_user(self.site.database, name, role)
        login.use_password_link(self.site, link, PASSWORD)
        return self.client(name, token)

    def instructor(self, name="teacher"):
        return self.user(name, Role.INSTRUCTOR)


def site_settings(folder, slugs=("noisy-quadratic",), **overrides):
    """Settings for a site in `folder` that serves editable copies of these bundled challenges."""
    challenges = folder / "challenges"
    challenges.mkdir(parents=True, exist_ok=True)
    for slug in slugs:
        if not (challenges / slug).exists():
            shutil.copytree(BUNDLED_CHALLENGES / slug, challenges / slug)
    defaults = {"data": folder / "data", "challenges": [challenges], "bundled_challenges": False}
    return Settings(**defaults | overrides)


@contextmanager
def live_site(settings, sandbox):
    with ExitStack() as stack:
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0), backlog=1024))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        site = stack.enter_context(open_site(settings, sandbox))
        stack.enter_context(running(site))
        server = Server(site)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        yield LiveSite(site, url, stack)
