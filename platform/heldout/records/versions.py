"""A challenge's versions: stored, staged beside the live one, and published all at once."""

from sqlalchemy import ColumnElement
from sqlmodel import Session, and_, col, delete, func, insert, or_, select, update

from heldout.catalog.challenge import Challenge, Sheet
from heldout.grading.results import Verdict
from heldout.records import standings
from heldout.records.database import announce, hold
from heldout.records.library import Edition, Listing, installed_packages
from heldout.records.news import rejudge_topic
from heldout.records.tables import (
    JobKind,
    Judged,
    OtherResult,
    QueuedJob,
    RowSet,
    Stage,
    Submission,
    Version,
)


def hold_challenge(session: Session, challenge_id: int) -> None:
    """Its versions, results and board change only under this lock."""
    hold(session, f"challenge:{challenge_id}")


def add_version(session: Session, challenge_id: int, challenge: Challenge, stage: Stage) -> Version:
    version = Version(
        challenge_id=challenge_id,
        stage=stage,
        digest=challenge.digest,
        packages=installed_packages(),
        rows_digest=None,
        sheet=challenge.sheet.model_dump_json(),
    )
    if (rows := challenge.dataset) is not None:
        hold(session, "row sets")
        if not session.exec(select(RowSet.digest).where(RowSet.digest == rows.digest)).first():
            session.exec(insert(RowSet).values(digest=rows.digest, content=rows.to_bytes()))
        version.rows_digest = rows.digest
        version.train_count, version.test_count = len(rows.train), len(rows.test)
        version.final_count = len(rows.final or ())
    return _add(session, version)


def repeat_version(session: Session, edition: Edition) -> Version:
    """The same rules again as a pending version, to rejudge under today's packages."""
    fields = edition.version.model_dump(exclude={"id", "created_at", "publish_when_ready"})
    fields.update(stage=Stage.PENDING, packages=installed_packages())
    return _add(session, Version(**fields))


def _add(session: Session, version: Version) -> Version:
    session.info["changed_versions"] = True
    session.add(version)
    session.flush()
    return version


def change(session: Session, edition: Edition, **values: object) -> None:
    session.info["changed_versions"] = True
    chosen = update(Version).where(col(Version.id) == edition.version.id)
    session.exec(chosen.values(revision=Version.revision + 1, **values))


def reword(session: Session, edition: Edition, sheet: Sheet) -> None:
    if sheet != edition.sheet:
        change(session, edition, sheet=sheet.model_dump_json())


def retire(session: Session, edition: Edition) -> None:
    """A version that graded something stays, to explain old results. The others go."""
    version = edition.version
    session.exec(delete(QueuedJob).where(col(QueuedJob.version_id) == version.id))
    if version.stage == Stage.PENDING:
        session.exec(delete(OtherResult).where(col(OtherResult.version_id) == version.id))
    announce(session, rejudge_topic(edition.challenge_id))
    if version.stage == Stage.LIVE and has_submissions(session, edition.challenge_id):
        change(session, edition, stage=Stage.RETIRED)
    else:
        session.exec(delete(Version).where(col(Version.id) == version.id))


def drop_unused_rows(session: Session) -> None:
    hold(session, "row sets")
    in_use = select(Version.id).where(Version.rows_digest == RowSet.digest).exists()
    session.exec(delete(RowSet).where(~in_use))


def has_submissions(session: Session, challenge_id: int) -> bool:
    made = select(Submission.id).where(Submission.challenge_id == challenge_id)
    return session.exec(made.limit(1)).first() is not None


def rejudgeable(challenge_id: int) -> ColumnElement[bool]:
    """Graded submissions, but for those that never ran: no version mends a syntax error."""
    return and_(
        col(Submission.challenge_id) == challenge_id,
        col(Submission.verdict).is_not(None),
        or_(col(Submission.counts), col(Submission.verdict) != Verdict.ERROR),
    )


def rejudges_left(session: Session, pending: Edition) -> int:
    owed = select(func.count()).where(QueuedJob.version_id == pending.version.id)
    return session.exec(owed).one()


def is_rejudged(session: Session, pending: Edition) -> bool:
    owed = select(QueuedJob.id).where(QueuedJob.version_id == pending.version.id)
    return session.exec(owed.limit(1)).first() is None


def rejudged_results(pending: Edition) -> ColumnElement[bool]:
    """Joins each submission to its new result."""
    return and_(
        col(OtherResult.version_id) == pending.version.id,
        col(OtherResult.submission_id) == Submission.id,
    )


def publish(session: Session, listing: Listing, pending: Edition) -> None:
    """Swap every result for the pending version's, keep the old ones, and rebuild the board."""
    fields = list(Judged.model_fields)
    rejudged = rejudged_results(pending)
    old = [getattr(Submission, name) for name in ("id", "version_id", *fields)]
    session.exec(
        insert(OtherResult).from_select(
            ["submission_id", "version_id", *fields], select(*old).where(rejudged)
        )
    )
    new = {name: getattr(OtherResult, name) for name in ("version_id", *fields)}
    session.exec(
        update(Submission).where(rejudged).values(new).execution_options(synchronize_session=False)
    )
    session.exec(delete(OtherResult).where(col(OtherResult.version_id) == pending.version.id))
    # A rejudge runs the final rows itself, so those still owed for the old version are void.
    swapped = select(Submission.id).where(Submission.version_id == pending.version.id)
    session.exec(
        delete(QueuedJob).where(
            col(QueuedJob.kind) == JobKind.FINAL, col(QueuedJob.subject_id).in_(swapped)
        )
    )
    retire(session, listing.live)
    change(session, pending, stage=Stage.LIVE)
    standings.recount(session, Listing(listing.record, pending))
