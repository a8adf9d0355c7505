"""One record for each person in place of one for each bank, who was shown the answers, and who did each action."""

import json
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    people = op.create_table(
        "people",
        sa.Column("student", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("email", sa.Text, nullable=False),
        sa.Column("canvas_id", sa.Text, nullable=False),
        sa.Column("aliases", sa.Text, nullable=False),
        sa.Column("new_id", sa.Text, nullable=False),
        sa.Column("dropped", sa.Boolean, nullable=False),
        sa.Column("rosters", sa.Text, nullable=False),
    )
    links = op.create_table(
        "links",
        sa.Column("bank", sa.Text, primary_key=True),
        sa.Column("student", sa.Text, primary_key=True),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("shown", sa.Text),
    )
    op.add_column("actions", sa.Column("author", sa.Text, nullable=False, server_default=""))

    connection = op.get_bind()
    students = connection.execute(sa.text("SELECT bank, student, person, link FROM students ORDER BY bank")).all()
    op.bulk_insert(people, _people([json.loads(row.person) for row in students]))

    released = set()
    for row in connection.execute(sa.text("SELECT bank, action FROM actions")).all():
        action = json.loads(row.action)
        if action["kind"] == "release" and action["released"]:
            released.add(row.bank)

    # Who opened their feedback was not recorded, so after any release, everyone may have.
    now = datetime.now(UTC).isoformat()
    rows = [
        {"bank": row.bank, "student": row.student, "number": row.link, "shown": now if row.bank in released else None}
        for row in students
    ]
    op.bulk_insert(links, rows)
    op.drop_table("students")


def _people(records: list[list[Any]]) -> list[dict[str, Any]]:
    """Banks may know different details of one student. Keep all that any of them knows."""
    people: dict[str, dict[str, Any]] = {}
    aliases: dict[str, list[str]] = {}
    for student, name, email, canvas_id, own_aliases in records:
        blank = {"student": student, "new_id": "", "dropped": False, "rosters": "[]"}
        person = people.setdefault(student, blank)
        for field, value in (("name", name), ("email", email), ("canvas_id", canvas_id)):
            person[field] = value or person.get(field, "")
        aliases.setdefault(student, []).extend([*own_aliases, email])
    for student, person in people.items():
        person["aliases"] = json.dumps([each for each in dict.fromkeys(aliases[student]) if each])
    return list(people.values())
