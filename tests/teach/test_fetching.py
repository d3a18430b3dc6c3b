import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from support.drafts import LINE, plane, write_source_draft
from teach.helpers import push, text_of

pytestmark = pytest.mark.both_databases

TABLE = (plane(1).to_csv(index=False) + plane(2).to_csv(index=False, header=False)).encode()
GENERATOR = """
import io
import pandas as pd

def generate(source):
    table = pd.read_csv(io.BytesIO(source))
    return {"train": table[:300], "test": table[300:]}
"""
FETCH = "/teach/challenges/draft/fetch"


@pytest.fixture
def source(tmp_path, monkeypatch):
    """Names table.csv on a loopback server, which serves tmp_path."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "table.csv").write_bytes(TABLE)
    files = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), files) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        url = f"http://127.0.0.1:{server.server_port}/table.csv"
        yield {"file": "table.csv", "sha256": hashlib.sha256(TABLE).hexdigest(), "url": url}
        server.shutdown()


@pytest.mark.parametrize("origin", ["challenges", "desk"])
def test_the_button_makes_a_challenge_gradable_at_once(start_site, tmp_path, source, origin):
    folder = write_source_draft(tmp_path / origin, source, GENERATOR)
    live = start_site()
    teacher, learner = live.instructor(), live.user()
    if origin == "desk":
        assert push(teacher, folder).json()["accepted"]
    assert learner.offer(LINE, "draft").status_code == 409
    assert learner.post(FETCH).status_code == 403

    (tmp_path / "table.csv").unlink()
    assert "HTTP 404" in text_of(teacher.post(FETCH), 503)
    (tmp_path / "table.csv").write_bytes(TABLE)
    assert teacher.post(FETCH).headers["location"] == "/challenges/draft"
    assert learner.submit(LINE, "draft")["verdict"] == "passed"
    assert teacher.post(FETCH).status_code == 303
    assert teacher.api("/challenges/draft/pending") is None


def test_an_upload_whose_source_is_on_the_server_needs_no_fetch(start_site, tmp_path, source):
    (sources := tmp_path / "sources").mkdir()
    (tmp_path / "table.csv").rename(sources / "table.csv")
    teacher = start_site(sources=sources).instructor()
    push(teacher, write_source_draft(tmp_path / "desk", source, GENERATOR))
    assert teacher.submit(LINE, "draft")["verdict"] == "passed"
