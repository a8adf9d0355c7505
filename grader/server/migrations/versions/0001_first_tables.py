"""Students, their submissions, what staff did, and the secrets."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "secrets",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("value", sa.Text, nullable=False),
    )
    op.create_table(
        "students",
        sa.Column("bank", sa.Text, primary_key=True),
        sa.Column("student", sa.Text, primary_key=True),
        sa.Column("person", sa.Text, nullable=False),
        sa.Column("link", sa.Integer, nullable=False),
    )
    op.create_table(
        "submissions",
        sa.Column("bank", sa.Text, primary_key=True),
        sa.Column("student", sa.Text, primary_key=True),
        sa.Column("attempt", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("receipt", sa.Text, nullable=False),
        sa.Column("received", sa.Text, nullable=False),
        sa.Column("answers", sa.Text, nullable=False),
        sa.Column("variant", sa.Text, nullable=False),
        sa.Column("claimed_variant", sa.Text, nullable=False),
    )
    op.create_table(
        "actions",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("bank", sa.Text, nullable=False),
        sa.Column("taken", sa.Text, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
    )
    op.create_index("actions_by_bank", "actions", ["bank", "id"])
