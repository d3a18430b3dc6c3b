"""Challenges as the database holds them, with caches so that nothing is parsed twice."""

import threading
from collections import OrderedDict
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version as package_version

from sqlalchemy import ColumnElement, bindparam
from sqlmodel import Session, select
from sqlmodel.sql.expression import Select

from heldout.catalog.challenge import Challenge, Sheet, rows_missing
from heldout.catalog.config import Config
from heldout.catalog.rows import Dataset
from heldout.grading.metrics import METRICS, Metric
from heldout.records.tables import ChallengeRecord, RowSet, Stage, Version

CACHED_ROW_BYTES = 1 << 30

_LISTINGS = (
    select(ChallengeRecord, Version.id, Version.revision)
    .join(Version)
    .where(Version.stage == Stage.LIVE)
)
_BY_SLUG = _LISTINGS.where(ChallengeRecord.slug == bindparam("slug"))
_BY_ID = _LISTINGS.where(ChallengeRecord.id == bindparam("id"))
_PENDING = select(Version.id, Version.revision).where(
    Version.challenge_id == bindparam("id"), Version.stage == Stage.PENDING
)


@cache
def installed_packages() -> str:
    """The libraries whose version can change a score."""
    names = ("numpy", "scipy", "scikit-learn", "pandas")
    return ", ".join(f"{name} {package_version(name)}" for name in names)


@dataclass(frozen=True)
class Edition:
    """One version of a challenge, without its rows."""

    slug: str
    version: Version
    sheet: Sheet

    @property
    def challenge_id(self) -> int:
        return self.version.challenge_id

    @property
    def config(self) -> Config:
        return self.sheet.config

    @property
    def metric(self) -> Metric:
        return METRICS[self.config.metric]

    @property
    def has_rows(self) -> bool:
        return self.version.rows_digest is not None

    def position(self, score: float) -> float:
        """Where a visible score ranks: lower is better."""
        return 0.0 - self.metric.merit(score, self.config.par)


@dataclass(frozen=True)
class Listing:
    """A challenge and its live version."""

    record: ChallengeRecord
    live: Edition

    @property
    def id(self) -> int:
        return self.record.id

    @property
    def slug(self) -> str:
        return self.record.slug


class Library:
    def __init__(self) -> None:
        self._editions: dict[int, Edition] = {}
        self._datasets: OrderedDict[str, tuple[Dataset, int]] = OrderedDict()
        self._loading = threading.Lock()

    def listings(self, session: Session, *conditions: ColumnElement[bool]) -> list[Listing]:
        listings = self._read(session, _LISTINGS.where(*conditions))
        return sorted(listings, key=lambda listing: (listing.live.config.order, listing.slug))

    def by_slug(self, session: Session, slug: str) -> Listing | None:
        return next(iter(self._read(session, _BY_SLUG, slug=slug)), None)

    def by_id(self, session: Session, challenge_id: int) -> Listing:
        return self._read(session, _BY_ID, id=challenge_id)[0]

    def _read(
        self, session: Session, query: Select[ChallengeRecord, int, int], **params: object
    ) -> list[Listing]:
        listings = []
        for record, version_id, revision in session.exec(query, params=params).all():
            edition = self._edition(session, record.slug, version_id, revision)
            if edition is None:  # replaced since the query
                return self._read(session, query, **params)
            listings.append(Listing(record, edition))
        return listings

    def pending(self, session: Session, record: ChallengeRecord) -> Edition | None:
        found = session.connection().execute(_PENDING, {"id": record.id}).first()
        return self._edition(session, record.slug, *found) if found else None

    def _edition(
        self, session: Session, slug: str, version_id: int, revision: int
    ) -> Edition | None:
        cached = self._editions.get(version_id)
        if cached is not None and cached.version.revision == revision:
            return cached
        stored = session.get(Version, version_id, populate_existing=True)
        if stored is None:
            return None
        version = Version(**stored.model_dump())
        edition = Edition(slug, version, Sheet.model_validate_json(version.sheet))
        # What a transaction has changed may yet be rolled back.
        if not session.info.get("changed_versions"):
            self._editions[version_id] = edition
        return edition

    def challenge(self, session: Session, edition: Edition) -> Challenge:
        """The edition with its rows, ready to grade."""
        digest = edition.version.rows_digest
        if digest is None:
            raise rows_missing(edition.slug)
        cached = self._datasets.get(digest) or self._load(session, digest)
        return Challenge(edition.slug, edition.sheet, cached[0])

    def _load(self, session: Session, digest: str) -> tuple[Dataset, int]:
        with self._loading:
            if digest not in self._datasets:
                content = session.exec(select(RowSet.content).where(RowSet.digest == digest)).one()
                room = CACHED_ROW_BYTES - len(content)
                while self._datasets and sum(size for _, size in self._datasets.values()) > room:
                    self._datasets.popitem(last=False)
                self._datasets[digest] = (Dataset.from_bytes(content), len(content))
            return self._datasets[digest]
