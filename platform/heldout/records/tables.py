"""The tables. A change here needs a migration in migrations/versions."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import Index, UniqueConstraint
from sqlmodel import Field, SQLModel

from heldout import clock

# Named constraints are what lets a later migration alter them on SQLite.
SQLModel.metadata.naming_convention = {
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "pk": "pk_%(table_name)s",
}
# SQLite would otherwise give a deleted row's id to the next one.
NEVER_REUSE_IDS = {"sqlite_autoincrement": True}
MAX_ID = 2**31 - 1


class Numbered(SQLModel):
    id: int = Field(default=None, primary_key=True)


class SiteValue(SQLModel, table=True):
    __tablename__ = "site_value"

    name: str = Field(primary_key=True)
    value: str


class Role(StrEnum):
    LEARNER = "learner"
    INSTRUCTOR = "instructor"


class User(Numbered, table=True):
    __tablename__ = "account"

    name: str
    name_key: str = Field(unique=True)
    role: str = Role.LEARNER
    password_hash: str | None = None  # none until a link has been used to set one
    created_at: datetime = Field(default_factory=clock.now)

    @property
    def is_instructor(self) -> bool:
        return self.role == Role.INSTRUCTOR


class CredentialKind(StrEnum):
    SESSION = "session"
    TOKEN = "token"
    PASSWORD_LINK = "password_link"
    SETUP_LINK = "setup_link"


class Credential(Numbered, table=True):
    """A secret that stands for a user. Only its hash is kept."""

    __table_args__ = NEVER_REUSE_IDS

    digest: str = Field(unique=True)
    kind: str
    user_id: int | None = Field(foreign_key="account.id", index=True)
    label: str = ""
    created_at: datetime = Field(default_factory=clock.now)
    expires_at: datetime | None = None


class LoginAttempt(Numbered, table=True):
    __tablename__ = "login_attempt"

    name_key: str = Field(index=True)
    address: str
    made_at: datetime = Field(default_factory=clock.now, index=True)


class State(StrEnum):
    DRAFT = "draft"
    PUBLISHED = "published"
    ARCHIVED = "archived"


class Origin(StrEnum):
    BUNDLED = "bundled"
    FOLDER = "folder"
    UPLOAD = "upload"
    COPY = "copy"


class ChallengeRecord(Numbered, table=True):
    __tablename__ = "challenge"

    slug: str = Field(unique=True)
    origin: str
    state: str
    private: bool = False  # to a course: off the overall board, and final rows are run
    folder: str = ""  # where it is read from, if anywhere
    fingerprint: str = ""  # of the folder's files when they were last read
    removed: bool = False  # its folder has gone

    @property
    def current_state(self) -> State:
        return State.ARCHIVED if self.removed and self.state != State.DRAFT else State(self.state)


class Stage(StrEnum):
    LIVE = "live"
    PENDING = "pending"
    RETIRED = "retired"


class RowSet(SQLModel, table=True):
    __tablename__ = "row_set"

    digest: str = Field(primary_key=True)
    content: bytes


class Version(Numbered, table=True):
    """What grades a challenge. Each has one live version and at most one pending."""

    __table_args__ = (Index(None, "challenge_id", "stage"), NEVER_REUSE_IDS)

    challenge_id: int = Field(foreign_key="challenge.id")
    stage: str
    digest: str
    packages: str
    rows_digest: str | None = Field(foreign_key="row_set.digest")
    train_count: int = 0
    test_count: int = 0
    final_count: int = 0
    publish_when_ready: bool = False
    revision: int = 0  # counts changes of wording, for caches
    created_at: datetime = Field(default_factory=clock.now)
    sheet: str  # catalog.challenge.Sheet as JSON


class Judged(SQLModel):
    """What a version made of a submission."""

    verdict: str | None = None
    score: float | None = None
    final_score: float | None = None
    final_done: bool = False
    line: int | None = None
    message: str = ""


class Review(StrEnum):
    CLEARED = "cleared"
    REJECTED = "rejected"


class Submission(Judged, Numbered, table=True):
    __table_args__ = (
        Index(None, "user_id", "challenge_id", "received_at"),
        Index(None, "challenge_id", "verdict"),
        UniqueConstraint("user_id", "request_key"),
    )

    user_id: int = Field(foreign_key="account.id")
    challenge_id: int = Field(foreign_key="challenge.id")
    version_id: int | None = Field(default=None, foreign_key="version.id")
    request_key: str | None = None  # the client's, so that a retry is not a second submission
    counts: bool = True  # as an attempt
    review: str | None = None
    received_at: datetime = Field(default_factory=clock.now)
    graded_at: datetime | None = None
    code: str


class OtherResult(Judged, table=True):
    """A submission's result under a pending version, or the one that a rejudge replaced."""

    __tablename__ = "other_result"

    version_id: int = Field(foreign_key="version.id", primary_key=True)
    submission_id: int = Field(foreign_key="submission.id", primary_key=True, index=True)


class PracticeRun(Numbered, table=True):
    __tablename__ = "practice_run"
    __table_args__ = (Index(None, "user_id", "received_at"), NEVER_REUSE_IDS)

    user_id: int = Field(foreign_key="account.id")
    challenge_id: int = Field(foreign_key="challenge.id")
    folds: bool = False
    received_at: datetime = Field(default_factory=clock.now)
    code: str
    report: str | None = None  # grading.results.Report as JSON


class JobKind(StrEnum):
    SUBMIT = "submit"
    PRACTICE = "practice"
    FINAL = "final"
    REJUDGE = "rejudge"


AWAITED_KINDS = (JobKind.SUBMIT, JobKind.PRACTICE)


class QueuedJob(Numbered, table=True):
    """Work still owed. The transaction that stores its result deletes it, so it counts once."""

    __tablename__ = "queued_job"
    __table_args__ = (Index(None, "kind", "subject_id"), NEVER_REUSE_IDS)

    kind: str
    user_id: int = Field(foreign_key="account.id", index=True)
    subject_id: int  # a submission or a practice run
    version_id: int | None = Field(
        default=None, foreign_key="version.id", index=True
    )  # a rejudge's
    queued_at: datetime = Field(default_factory=clock.now)


OVERALL_BOARD = 0


class Standing(SQLModel, table=True):
    """A user's place on a board, derived from their submissions."""

    __table_args__ = (Index(None, "board", "position", "since", "user_id"),)

    board: int = Field(primary_key=True)  # a challenge's id, or OVERALL_BOARD
    user_id: int = Field(foreign_key="account.id", primary_key=True, index=True)
    position: float | None = None  # lower is better; none without a ranked score
    since: datetime | None = None
    score: float | None = None
    attempts: int = 0
    points: int = 0
    solved_at: datetime | None = None
    solved_by: int | None = None  # the submission that earned the points


class Tally(SQLModel, table=True):
    """How many standings lie in a band of positions, so that a rank needs no long count."""

    board: int = Field(primary_key=True)
    band: float = Field(primary_key=True)  # its lowest position
    users: int


class TimedRun(Numbered, table=True):
    __tablename__ = "timed_run"
    __table_args__ = (Index(None, "user_id", "challenge_id"),)

    user_id: int = Field(foreign_key="account.id")
    challenge_id: int = Field(foreign_key="challenge.id")
    started_at: datetime
    ends_at: datetime
