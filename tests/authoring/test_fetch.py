import hashlib
import io
import os
import socket
import subprocess
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from heldout.authoring.check import check_folder
from heldout.authoring.fetch import fetch_rows, fetched_rows_folder
from heldout.catalog.folder import load_challenge
from heldout.errors import InvalidError, UnavailableError
from support.drafts import plane, write_source_draft
from support.places import HELDOUT

TABLE = (plane(1).to_csv(index=False) + plane(2).to_csv(index=False, header=False)).encode()
GENERATOR = """
import io
import pandas as pd

def generate(source):
    table = pd.read_csv(io.BytesIO(source))
    return {"train": table[:300], "test": table[300:]}
"""


def sha256(content):
    return hashlib.sha256(content).hexdigest()


class Files(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(404 if self.server.content is None else 200)
        self.end_headers()
        self.wfile.write(self.server.content or b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def host(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Files) as server:
        server.content, server.requests = TABLE, 0
        url = f"http://127.0.0.1:{server.server_port}/table"
        server.source = {"file": "table.csv", "sha256": sha256(TABLE), "url": url}
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def folder(tmp_path, host):
    return write_source_draft(tmp_path / "challenges", host.source, GENERATOR)


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


def training_rows(folder, data):
    return len(load_challenge(folder, fetched_rows_folder(data, folder.name)).rows.train)


def test_nothing_is_downloaded_or_written_unless_asked(folder, data, host, sandbox):
    assert fetch_rows(folder, data, sandbox, sources=None, download=False) is False
    assert host.requests == 0
    assert not data.exists()


def test_a_file_in_the_sources_folder_spares_the_download(folder, data, host, sandbox, tmp_path):
    (tmp_path / "table.csv").write_bytes(TABLE)
    assert fetch_rows(folder, data, sandbox, sources=tmp_path, download=True)
    assert (training_rows(folder, data), host.requests) == (300, 0)


def test_rows_are_rebuilt_only_when_the_generator_changes(folder, data, host, sandbox):
    assert fetch_rows(folder, data, sandbox, sources=None, download=True)
    assert fetch_rows(folder, data, runner=None, sources=None, download=True)
    (folder / "hidden/generate.py").write_text(GENERATOR.replace("300", "400"))
    assert fetch_rows(folder, data, sandbox, sources=None, download=False)
    assert (training_rows(folder, data), host.requests) == (400, 1)


def test_a_failed_rebuild_keeps_the_earlier_rows(folder, data, sandbox):
    fetch_rows(folder, data, sandbox, sources=None, download=True)
    (folder / "hidden/generate.py").write_text("raise ValueError('typo')")
    with pytest.raises(InvalidError, match="typo"):
        fetch_rows(folder, data, sandbox, sources=None, download=True)
    assert training_rows(folder, data) == 300


def test_a_download_with_another_hash_is_refused_and_not_kept(folder, data, host, sandbox):
    host.content = TABLE + b"1,2,3\n"
    with pytest.raises(InvalidError, match="SHA-256"):
        fetch_rows(folder, data, sandbox, sources=None, download=True)
    assert [path for path in data.rglob("*") if path.is_file()] == []


def test_a_local_file_with_another_hash_is_named(folder, data, sandbox, tmp_path):
    (tmp_path / "table.csv").write_bytes(b"other")
    with pytest.raises(InvalidError, match=r"table\.csv is not the one"):
        fetch_rows(folder, data, sandbox, sources=tmp_path, download=False)


def test_an_unusable_data_folder_is_a_plain_error(folder, data, sandbox):
    data.write_text("a file")
    with pytest.raises(UnavailableError, match="Not a directory"):
        fetch_rows(folder, data, sandbox, sources=None, download=True)


def test_a_source_is_taken_out_of_a_tar_archive(tmp_path, data, host, sandbox):
    packed, member = io.BytesIO(), tarfile.TarInfo("inner/table.csv")
    member.size = len(TABLE)
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.addfile(member, io.BytesIO(TABLE))
    host.content = packed.getvalue()
    source = host.source | {"archive_member": member.name, "archive_sha256": sha256(host.content)}
    folder = write_source_draft(tmp_path, source, GENERATOR)
    assert fetch_rows(folder, data, sandbox, sources=None, download=True)
    assert training_rows(folder, data) == 300


def test_check_never_downloads_and_says_what_it_left_out(folder, data, host, sandbox):
    (problem,) = check_folder(folder, sandbox, data=data).problems
    assert (problem.severity, host.requests) == ("warning", 0)
    assert "were not checked" in problem.message


def run_fetch(folder, data, *slugs):
    return subprocess.run(
        [HELDOUT, "challenge", "fetch", *slugs, "--data", data, "--challenges", folder.parent],
        env=os.environ | {"HELDOUT_BUNDLED_CHALLENGES": "false"},
        capture_output=True,
        text=True,
    )


def test_the_command_fetches_once_and_is_then_silent(folder, data, host):
    assert run_fetch(folder, data).stdout == "draft: fetched.\n"
    again = run_fetch(folder, data)
    assert (again.returncode, again.stdout, again.stderr) == (0, "", "")
    assert (training_rows(folder, data), host.requests) == (300, 1)


def test_a_failed_download_is_one_line_that_says_what_to_do(folder, data, host):
    host.content = None
    done = run_fetch(folder, data)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2
    assert line.startswith("draft: Cannot download table.csv")
    assert "HTTP 404" in line
    assert "HELDOUT_SOURCES" in line


def test_a_host_that_cannot_be_reached_is_a_plain_error(tmp_path, data, host, sandbox):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/table"
        folder = write_source_draft(tmp_path, host.source | {"url": url}, GENERATOR)
        with pytest.raises(UnavailableError, match="Try again when online"):
            fetch_rows(folder, data, sandbox, sources=None, download=True)


def test_an_unknown_slug_is_named(folder, data):
    assert "no challenge named darft" in run_fetch(folder, data, "darft").stderr
