"""Keeps the site in step with the challenge folders on this machine's disk."""

import hashlib
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import structlog
from sqlmodel import col, select

from heldout.authoring.fetch import fetch_rows, fetched_rows_folder
from heldout.catalog.challenge import Challenge
from heldout.catalog.folder import load_challenge
from heldout.catalog.problems import BrokenChallengeError, Problem
from heldout.errors import HeldoutError, UnavailableError
from heldout.paths import BUNDLED_CHALLENGES
from heldout.records.tables import ChallengeRecord, Origin, State
from heldout.services.publishing import FOLDER_ORIGINS, install
from heldout.services.site import Site

POLL_SECONDS = 0.5

log = structlog.get_logger()


class FolderWatcher:
    """Polls, because change notifications miss network disks and container mounts."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._last_seen: dict[Path, str] = {}
        with site.database.read() as session:
            served = site.library.listings(
                session,
                col(ChallengeRecord.origin).in_(FOLDER_ORIGINS),
                ~col(ChallengeRecord.removed),
            )
        # One that lacks rows is read again: its source may be there now.
        self._read = {
            Path(each.record.folder): each.record.fingerprint if each.live.has_rows else ""
            for each in served
        }

    def sync(self, *, patient: bool = False) -> None:
        """When `patient`, a change must have stood since the last look: it may be mid-copy."""
        seen = {folder: self._fingerprint(folder) for folder in self._folders()}
        last_seen, self._last_seen = self._last_seen, seen
        for folder, fingerprint in seen.items():
            settled = not patient or last_seen.get(folder) == fingerprint
            if settled and self._read.get(folder) != fingerprint:
                self._read_folder(folder, fingerprint)
        for folder in self._read.keys() - seen.keys() - last_seen.keys():
            self._forget(folder)

    @contextmanager
    def watching(self) -> Iterator[None]:
        stop = threading.Event()

        def watch() -> None:
            while not stop.wait(POLL_SECONDS):
                try:
                    self.sync(patient=True)
                except Exception:
                    log.exception("could not read the challenge folders; will try again")

        thread = threading.Thread(target=watch, name="folders", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join(timeout=2)

    def _folders(self) -> list[Path]:
        """Of two with one name, the one in the later directory is served."""
        by_slug = {
            folder.name: folder
            for directory in self._site.settings.challenge_directories
            for folder in sorted(directory.resolve().glob("[!._]*"))
            if folder.is_dir()
        }
        return list(by_slug.values())

    def _fingerprint(self, folder: Path) -> str:
        marks: list[object] = [folder]
        for root in (folder, fetched_rows_folder(self._site.settings.data, folder.name)):
            marks += [_file_marks(root), _file_marks(root / "hidden")]
        return hashlib.sha256(repr(marks).encode()).hexdigest()

    def _read_folder(self, folder: Path, fingerprint: str) -> None:
        problems: tuple[Problem, ...] = ()
        try:
            problems = self._build_rows(folder)
            fingerprint = self._fingerprint(folder)
            fetched = fetched_rows_folder(self._site.settings.data, folder.name)
            challenge = load_challenge(folder, fetched)
            if self._fingerprint(folder) != fingerprint:
                return  # changed while it was read
            self._install(folder, challenge, fingerprint)
        except BrokenChallengeError as error:
            problems = error.problems
        except UnavailableError:
            raise
        except (HeldoutError, OSError) as error:
            problems = (Problem(".", str(error)),)
        except Exception as error:  # one folder must not stop the others from serving
            log.exception("could not load a challenge", folder=str(folder))
            problems = (Problem(".", f"Heldout failed while reading this folder: {error!r}"),)
        self._read[folder] = fingerprint
        self._report(folder, problems)

    def _build_rows(self, folder: Path) -> tuple[Problem, ...]:
        """From a source that is already on this machine. Without rows, the page still serves."""
        settings, sandbox = self._site.settings, self._site.sandbox
        try:
            fetch_rows(folder, settings.data, sandbox, sources=settings.sources, download=False)
        except HeldoutError as error:
            return (Problem(".", str(error)),)
        return ()

    def _install(self, folder: Path, challenge: Challenge, fingerprint: str) -> None:
        origin = Origin.BUNDLED if folder.parent == BUNDLED_CHALLENGES else Origin.FOLDER
        with self._site.database.write() as session:
            record = install(self._site, session, challenge, origin, State.PUBLISHED)
            record.folder, record.fingerprint = str(folder), fingerprint

    def _forget(self, folder: Path) -> None:
        """Archive its challenge, unless the folder is one that only another server watches."""
        settings = self._site.settings
        watched = folder.parent in [each.resolve() for each in settings.challenge_directories]
        with self._site.database.write() as session:
            served = select(ChallengeRecord).where(ChallengeRecord.folder == str(folder))
            for record in session.exec(served):
                bundled_off = record.origin == Origin.BUNDLED and not settings.bundled_challenges
                if bundled_off or (watched and not folder.is_dir()):
                    record.removed = True
        del self._read[folder]
        self._report(folder, ())

    def _report(self, folder: Path, problems: tuple[Problem, ...]) -> None:
        # Replaced whole, because requests read it from other threads.
        others = {
            path: each for path, each in self._site.folder_problems.items() if path != str(folder)
        }
        self._site.folder_problems = others | ({str(folder): problems} if problems else {})
        for problem in problems:
            log.warning("broken challenge folder", folder=str(folder), problem=str(problem))


def _file_marks(folder: Path) -> list[tuple[str, int, int, int]]:
    marks = []
    # What is missing or unreadable has none, and the loader reports it.
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if not entry.name.startswith("."):
                status = entry.stat(follow_symlinks=False)
                marks.append((entry.name, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return sorted(marks)
