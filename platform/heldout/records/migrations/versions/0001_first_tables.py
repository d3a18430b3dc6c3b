"""Accounts, challenges, submissions, the queue and the boards."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "account",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("name_key", sa.String(), nullable=False),
        sa.Column("role", sa.String(), nullable=False),
        sa.Column("password_hash", sa.String(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_account"),
        sa.UniqueConstraint("name_key", name="uq_account_name_key"),
    )
    op.create_table(
        "challenge",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("slug", sa.String(), nullable=False),
        sa.Column("origin", sa.String(), nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("private", sa.Boolean(), nullable=False),
        sa.Column("folder", sa.String(), nullable=False),
        sa.Column("fingerprint", sa.String(), nullable=False),
        sa.Column("removed", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_challenge"),
        sa.UniqueConstraint("slug", name="uq_challenge_slug"),
    )
    op.create_table(
        "login_attempt",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name_key", sa.String(), nullable=False),
        sa.Column("address", sa.String(), nullable=False),
        sa.Column("made_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_login_attempt"),
    )
    op.create_index("ix_login_attempt_made_at", "login_attempt", ["made_at"], unique=False)
    op.create_index("ix_login_attempt_name_key", "login_attempt", ["name_key"], unique=False)
    op.create_table(
        "row_set",
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_row_set"),
    )
    op.create_table(
        "site_value",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("value", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_site_value"),
    )
    op.create_table(
        "tally",
        sa.Column("board", sa.Integer(), nullable=False),
        sa.Column("band", sa.Float(), nullable=False),
        sa.Column("users", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("board", "band", name="pk_tally"),
    )
    op.create_table(
        "credential",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=True),
        sa.Column("label", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(["user_id"], ["account.id"], name="fk_credential_user_id"),
        sa.PrimaryKeyConstraint("id", name="pk_credential"),
        sa.UniqueConstraint("digest", name="uq_credential_digest"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_credential_user_id", "credential", ["user_id"], unique=False)
    op.create_table(
        "practice_run",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.Column("challenge_id", sa.Integer(), nullable=False),
        sa.Column("folds", sa.Boolean(), nullable=False),
        sa.Column("received_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("code", sa.String(), nullable=False),
        sa.Column("report", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(
            ["challenge_id"], ["challenge.id"], name="fk_practice_run_challenge_id"
        ),
        sa.ForeignKeyConstraint(["user_id"], ["account.id"], name="fk_practice_run_user_id"),
        sa.PrimaryKeyConstraint("id", name="pk_practice_run"),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "ix_practice_run_user_id_received_at",
        "practice_run",
        ["user_id", "received_at"],
        unique=False,
    )
    op.create_table(
        "standing",
        sa.Column("board", sa.Integer(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Float(), nullable=True),
        sa.Column("since", sa.DateTime(timezone=True), nullable=True),
        sa.Column("score", sa.Float(), nullable=True),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("points", sa.Integer(), nullable=False),
        sa.Column("solved_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("solved_by", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["user_id"], ["account.id"], name="fk_standing_user_id"),
        sa.PrimaryKeyConstraint("board", "user_id", name="pk_standing"),
    )
    op.create_index(
        "ix_standing_board_position_since_user_id",
        "standing",
        ["board", "position", "since", "user_id"],
        unique=False,
    )
    op.create_index("ix_standing_user_id", "standing", ["user_id"], unique=False)
    op.create_table(
        "timed_run",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.Column("challenge_id", sa.Integer(), nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("ends_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["challenge_id"], ["challenge.id"], name="fk_timed_run_challenge_id"
        ),
        sa.ForeignKeyConstraint(["user_id"], ["account.id"], name="fk_timed_run_user_id"),
        sa.PrimaryKeyConstraint("id", name="pk_timed_run"),
    )
    op.create_index(
        "ix_timed_run_user_id_challenge_id", "timed_run", ["user_id", "challenge_id"], unique=False
    )
    op.create_table(
        "version",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("challenge_id", sa.Integer(), nullable=False),
        sa.Column("stage", sa.String(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("packages", sa.String(), nullable=False),
        sa.Column("rows_digest", sa.String(), nullable=True),
        sa.Column("train_count", sa.Integer(), nullable=False),
        sa.Column("test_count", sa.Integer(), nullable=False),
        sa.Column("final_count", sa.Integer(), nullable=False),
        sa.Column("publish_when_ready", sa.Boolean(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("sheet", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["challenge_id"], ["challenge.id"], name="fk_version_challenge_id"),
        sa.ForeignKeyConstraint(["rows_digest"], ["row_set.digest"], name="fk_version_rows_digest"),
        sa.PrimaryKeyConstraint("id", name="pk_version"),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "ix_version_challenge_id_stage", "version", ["challenge_id", "stage"], unique=False
    )
    op.create_table(
        "queued_job",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.Column("subject_id", sa.Integer(), nullable=False),
        sa.Column("version_id", sa.Integer(), nullable=True),
        sa.Column("queued_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["account.id"], name="fk_queued_job_user_id"),
        sa.ForeignKeyConstraint(["version_id"], ["version.id"], name="fk_queued_job_version_id"),
        sa.PrimaryKeyConstraint("id", name="pk_queued_job"),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "ix_queued_job_kind_subject_id", "queued_job", ["kind", "subject_id"], unique=False
    )
    op.create_index("ix_queued_job_user_id", "queued_job", ["user_id"], unique=False)
    op.create_index("ix_queued_job_version_id", "queued_job", ["version_id"], unique=False)
    op.create_table(
        "submission",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("verdict", sa.String(), nullable=True),
        sa.Column("score", sa.Float(), nullable=True),
        sa.Column("final_score", sa.Float(), nullable=True),
        sa.Column("final_done", sa.Boolean(), nullable=False),
        sa.Column("line", sa.Integer(), nullable=True),
        sa.Column("message", sa.String(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.Column("challenge_id", sa.Integer(), nullable=False),
        sa.Column("version_id", sa.Integer(), nullable=True),
        sa.Column("request_key", sa.String(), nullable=True),
        sa.Column("counts", sa.Boolean(), nullable=False),
        sa.Column("review", sa.String(), nullable=True),
        sa.Column("received_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("graded_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("code", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["challenge_id"], ["challenge.id"], name="fk_submission_challenge_id"
        ),
        sa.ForeignKeyConstraint(["user_id"], ["account.id"], name="fk_submission_user_id"),
        sa.ForeignKeyConstraint(["version_id"], ["version.id"], name="fk_submission_version_id"),
        sa.PrimaryKeyConstraint("id", name="pk_submission"),
        sa.UniqueConstraint("user_id", "request_key", name="uq_submission_user_id_request_key"),
    )
    op.create_index(
        "ix_submission_challenge_id_verdict",
        "submission",
        ["challenge_id", "verdict"],
        unique=False,
    )
    op.create_index(
        "ix_submission_user_id_challenge_id_received_at",
        "submission",
        ["user_id", "challenge_id", "received_at"],
        unique=False,
    )
    op.create_table(
        "other_result",
        sa.Column("verdict", sa.String(), nullable=True),
        sa.Column("score", sa.Float(), nullable=True),
        sa.Column("final_score", sa.Float(), nullable=True),
        sa.Column("final_done", sa.Boolean(), nullable=False),
        sa.Column("line", sa.Integer(), nullable=True),
        sa.Column("message", sa.String(), nullable=False),
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("submission_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["submission_id"], ["submission.id"], name="fk_other_result_submission_id"
        ),
        sa.ForeignKeyConstraint(["version_id"], ["version.id"], name="fk_other_result_version_id"),
        sa.PrimaryKeyConstraint("version_id", "submission_id", name="pk_other_result"),
    )
    op.create_index(
        "ix_other_result_submission_id", "other_result", ["submission_id"], unique=False
    )
