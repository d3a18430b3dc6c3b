import gzip
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
from sqlmodel import SQLModel, func, select

from heldout.dispatch import work
from heldout.errors import ConflictError, InvalidError, UnavailableError
from heldout.records import backup
from heldout.records.backup import Contents, back_up, restore
from heldout.records.database import Database, database_url, open_database
from heldout.records.migrate import current_revision, known_revisions, migrate
from heldout.records.tables import QueuedJob, Standing, Submission, User
from heldout.settings import Settings
from support.folders import edit_config, scoring
from support.sites import eventually, live_site

pytestmark = pytest.mark.usefixtures("line")

GOOD = scoring(0.9)


def everything(settings):
    """Every row, but for the two marks by which running servers notice a restore."""
    with closing(open_database(settings)) as database, database.read() as session:
        return {
            table.name: [
                {key: value for key, value in row.items() if key != "revision"}
                for row in session.connection()
                .execute(table.select().order_by(*table.primary_key))
                .mappings()
                if row.get("name") != backup.RESTORE_MARK
            ]
            for table in SQLModel.metadata.sorted_tables
        }


@contextmanager
def stopped_grading(monkeypatch):
    """Jobs get as far as a grade, and then wait."""
    released, reached, grade = threading.Event(), threading.Event(), work.grade

    def held(*arguments):
        result = grade(*arguments)
        reached.set()
        released.wait()
        return result

    with monkeypatch.context() as patch:
        patch.setattr(work, "grade", held)
        try:
            yield reached
        finally:
            released.set()


def test_a_site_moves_to_postgresql_and_back_with_every_row_and_its_owed_work(
    live, postgresql, sandbox, tmp_path, monkeypatch
):
    learner, original = live.user("Zoë"), live.site.settings
    learner.submit(f"{scoring(1 / 3)}# π 😀", "line")
    learner.practise(GOOD, "line")
    with stopped_grading(monkeypatch):
        owed = learner.offer(GOOD, "line", wait=0).json()["id"]
        assert back_up(original, tmp_path / "one", replace=False) == Contents(1, 2)
        rows = everything(original)
    with postgresql.database() as url:
        moved = original.model_copy(update={"database_url": url})
        restore(moved, tmp_path / "one", replace=False)
        assert everything(moved) == rows
        back_up(moved, tmp_path / "two", replace=False)
        with live_site(moved, sandbox) as there:
            learner = there.client(learner.name, learner.token)
            assert learner.api(f"/submissions/{owed}", wait=60)["points"] == 10
            assert there.user("other").submit(GOOD, "line")["id"] > owed
    home = Settings(data=tmp_path / "home")
    restore(home, tmp_path / "two", replace=False)
    assert everything(home) == rows


@pytest.mark.both_databases
def test_backups_and_restores_under_load_are_each_one_instant(live, tmp_path):
    stop, settings = threading.Event(), live.site.settings
    live.site.settings.submissions_per_day = 10**6

    def keep_submitting(person):
        while not stop.is_set():
            assert person.offer(GOOD, "line", wait=1).status_code in (200, 202, 404)

    people = [live.user(f"learner{number}") for number in range(3)]
    people[0].submit(GOOD, "line")
    with ThreadPoolExecutor(3) as threads:
        load = [threads.submit(keep_submitting, person) for person in people]
        try:
            for _ in range(2):
                back_up(settings, tmp_path / "file", replace=True)
                restore(settings, tmp_path / "file", replace=True)
        finally:
            stop.set()
    for each in load:
        each.result()
    with live.site.database.read() as session:
        eventually(lambda: not session.exec(select(QueuedJob.id)).first(), 60)
        counted = session.exec(select(func.sum(Standing.attempts)).where(Standing.board > 0)).one()
        assert counted == session.exec(select(func.count()).select_from(Submission)).one()


@pytest.mark.both_databases
def test_a_serving_site_takes_on_another_sites_backup(line, live, sandbox, tmp_path, monkeypatch):
    """Both have a job 1, a submission 1 and versions of the same ids."""
    settings = live.site.settings
    other_settings = settings.model_copy(update={"data": tmp_path / "other", "database_url": None})
    with live_site(other_settings, sandbox) as other, stopped_grading(monkeypatch):
        theirs = other.user("other")
        theirs.offer(scoring(0.25), "line", wait=0)
        back_up(other_settings, tmp_path / "file", replace=False)
    edit_config(line, title="Edited since")
    eventually(lambda: live.visitor.api("/challenges/line")["title"] == "Edited since")
    ours = live.user()
    with stopped_grading(monkeypatch) as reached:
        ours.offer(GOOD, "line", wait=0)
        assert reached.wait(60)
        restore(settings, tmp_path / "file", replace=True)
    assert ours.get("/api/v1/submissions").status_code == 401
    assert live.client("other", theirs.token).api("/submissions/1", wait=60)["score"] == 0.25
    eventually(lambda: live.visitor.api("/challenges/line")["title"] == "Edited since")


@pytest.mark.both_databases
def test_nothing_is_destroyed_unasked_or_by_a_restore_that_fails(live, tmp_path, monkeypatch):
    settings, file = live.site.settings, tmp_path / "file"
    back_up(settings, file, replace=False)
    restore(settings, file, replace=False)  # with no accounts there is nothing to lose
    live.user().submit(GOOD, "line")
    saved, rows = file.read_bytes(), everything(settings)["submission"]
    with pytest.raises(ConflictError, match="exists"):
        back_up(settings, file, replace=False)
    with pytest.raises(ConflictError, match=r"1 account and 1 submission.*--replace"):
        restore(settings, file, replace=False)
    monkeypatch.setattr(backup, "copy_rows", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        restore(settings, file, replace=True)
    assert (file.read_bytes(), everything(settings)["submission"]) == (saved, rows)


@pytest.fixture
def saved(tmp_path):
    open_database(settings := Settings(data=tmp_path / "old")).close()
    back_up(settings, tmp_path / "saved", replace=False)
    return tmp_path / "saved"


DAMAGE = {
    "cut short": lambda content: content[:-20],
    "one bit": lambda content: content[:999] + bytes([content[999] ^ 1]) + content[1000:],
    "empty": lambda _: b"",
    "text": lambda _: b"name,score\n",
    "another gzip": lambda _: gzip.compress(b"name,score\n" * 100),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_backup_is_refused_before_the_site_is_touched(saved, tmp_path, damage):
    saved.write_bytes(DAMAGE[damage](saved.read_bytes()))
    with pytest.raises(InvalidError, match="not a Heldout backup, or it is damaged"):
        restore(Settings(data=tmp_path / "new"), saved, replace=True)
    assert not (tmp_path / "new").exists()


def test_a_backup_from_a_newer_release_is_refused(saved, tmp_path):
    (plain := tmp_path / "plain").write_bytes(gzip.decompress(saved.read_bytes()))
    with closing(sqlite3.connect(plain, isolation_level=None)) as connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    saved.write_bytes(gzip.compress(plain.read_bytes()))
    with pytest.raises(UnavailableError, match="saved is from a newer Heldout"):
        restore(Settings(data=tmp_path / "new"), saved, replace=False)


@pytest.mark.parametrize("on_postgresql", [False, True])
def test_an_older_site_is_backed_up_as_it_is_and_migrated_on_restore(
    request, tmp_path, on_postgresql
):
    cluster = on_postgresql and request.getfixturevalue("postgresql")
    old = Settings(
        data=tmp_path / "old", database_url=cluster.url(cluster.create()) if cluster else None
    )
    first, new = known_revisions()[0], Settings(data=tmp_path / "new")
    with closing(Database(database_url(old))) as database:
        migrate(database.engine, first)
        with database.engine.connect() as connection:
            connection.exec_driver_sql(
                "INSERT INTO account (name, name_key, role, created_at) "
                "VALUES ('learner', 'learner', 'learner', '2030-01-02 03:04:05.000006')"
            )
            back_up(old, tmp_path / "file", replace=False)
            assert current_revision(connection) == first
    restore(new, tmp_path / "file", replace=False)
    with closing(open_database(new)) as database, database.read() as session:
        assert (
            str(session.exec(select(User.created_at)).one()) == "2030-01-02 03:04:05.000006+00:00"
        )


def test_the_commands_say_what_they_did_and_keep_the_file_private(installation, tmp_path):
    file = tmp_path / "backups" / "site.backup"
    assert "There is no site in" in installation.run("backup", file).stderr
    installation.tokens("learner")
    assert "No such file or directory" in installation.run("backup", file).stderr
    file.parent.mkdir()
    assert "Backed up 1 account and 0 submissions" in installation.run("backup", file).stdout
    assert [(each, each.stat().st_mode & 0o777) for each in file.parent.iterdir()] == [
        (file, 0o600)
    ]
    restored = installation.run("restore", file, "--data", tmp_path / "new")
    assert (restored.returncode, restored.stdout[:18]) == (0, "Restored 1 account")
