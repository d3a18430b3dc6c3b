import io
import socket
import stat
import zipfile

import pytest

from support.drafts import MEAN, write_draft
from support.folders import edit_config
from teach.helpers import push, text_of


@pytest.fixture
def folder(tmp_path):
    return write_draft(tmp_path / "desk")


def zipped(folder, wrapper="", extras=()):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for path in folder.rglob("*"):
            archive.write(path, f"{wrapper}{path.relative_to(folder)}")
        for extra in extras:
            archive.writestr(extra, "/")
    return stream.getvalue()


def by_api(person, content, slug="draft"):
    return person.put(f"/api/v1/challenges/{slug}", content=content)


def by_page(person, content, slug="draft", state="published"):
    return person.post(
        "/teach/upload", files={"file": (f"{slug}.zip", content)}, data={"state": state}
    )


def link(name):
    member = zipfile.ZipInfo(name)
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


def slugs(person):
    return [each["slug"] for each in person.api("/challenges")]


@pytest.mark.both_databases
def test_a_zip_with_a_wrapper_and_litter_imports_the_same(live, teacher, folder):
    messy = zipped(folder, "My folder/", ["__MACOSX/My folder/._train.csv", "My folder/.DS_Store"])
    assert by_api(teacher, zipped(folder), "clean").json()["accepted"]
    assert by_api(teacher, messy, "by-api").json()["accepted"]
    assert "by-page was added" in text_of(by_page(teacher, messy, "by-page"))
    with live.site.database.read() as session:
        found = [live.site.library.by_slug(session, s).live for s in ("clean", "by-api", "by-page")]
    assert len({(each.version.digest, each.version.sheet) for each in found}) == 1


@pytest.mark.parametrize("send", [by_api, by_page])
def test_absolute_paths_dots_and_links_are_refused(teacher, folder, tmp_path, send):
    faults = [
        (str(tmp_path / "escaped"), "absolute path"),
        ("../escaped", "`..`"),
        (link("notes.txt"), "is a link"),
    ]
    for member, cause in faults:
        assert cause in text_of(send(teacher, zipped(folder, extras=[member])), 422)
    assert "not a zip" in text_of(send(teacher, b"x,y\n1,2\n"), 422)
    assert "'week-1'" in text_of(send(teacher, zipped(folder), "Week 1"), 422)
    assert not (tmp_path / "escaped").exists()
    assert slugs(teacher) == ["noisy-quadratic"]


@pytest.mark.both_databases
def test_a_folder_that_fails_its_check_changes_nothing(teacher, folder):
    push(teacher, folder)
    edit_config(folder, title="Changed")
    (folder / "hidden" / "reference.py").write_text(MEAN)
    answer = push(teacher, folder, state="draft").json()
    assert not answer["accepted"]
    (fault,) = [each for each in answer["problems"] if each["file"] == "hidden/reference.py"]
    assert fault["message"] in text_of(by_page(teacher, zipped(folder)), 422)
    challenge = teacher.api("/challenges/draft")
    assert (challenge["title"], challenge["state"]) == ("Draft", "published")


def test_the_page_sets_the_state_of_a_new_challenge_only(live, teacher, folder):
    by_page(teacher, zipped(folder), state="draft")
    assert "draft was updated. It is a draft" in text_of(by_page(teacher, zipped(folder)))
    assert "draft" not in slugs(live.visitor)
    assert teacher.put("/api/v1/challenges/draft/state", json={"state": "published"}).is_success
    by_page(teacher, zipped(folder), state="draft")
    assert "draft" in slugs(live.visitor)


def test_an_upload_does_not_replace_a_folder_on_the_server(teacher, folder):
    answer = by_page(teacher, zipped(folder), "noisy-quadratic")
    assert "is a folder on the server" in text_of(answer, 409)


def test_a_zip_may_be_larger_than_other_requests(teacher, folder):
    (folder / "slides.pdf").write_bytes(bytes(3 << 20))
    assert by_api(teacher, zipped(folder)).json()["accepted"]
    assert "was updated" in text_of(by_page(teacher, zipped(folder)))


@pytest.mark.parametrize("request_line", ["PUT /api/v1/challenges/new", "POST /teach/upload"])
def test_a_refusal_does_not_wait_for_the_body(live, teacher, request_line):
    for person, megabytes, status in ((live.user(), 100, b"403"), (teacher, 600, b"413")):
        with socket.create_connection(("127.0.0.1", teacher.base_url.port), 30) as connection:
            connection.sendall(
                f"{request_line} HTTP/1.1\r\nhost: site\r\nauthorization: Bearer {person.token}\r\n"
                "content-type: multipart/form-data; boundary=b\r\n"
                f"content-length: {megabytes << 20}\r\n\r\n".encode()
            )
            assert connection.recv(100).split()[1] == status
