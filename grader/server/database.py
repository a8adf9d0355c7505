"""The tables, and a connection to them that is up to date. Structured values are stored as JSON text."""

from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from grader.errors import GraderError
from grader.files import state_folder
from grader.server import DATABASE_FILE

metadata = sa.MetaData()
secrets = sa.Table(
    "secrets",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", sa.Text, nullable=False),
)
people = sa.Table(
    "people",
    metadata,
    sa.Column("student", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("email", sa.Text, nullable=False),
    sa.Column("canvas_id", sa.Text, nullable=False),
    sa.Column("aliases", sa.Text, nullable=False),
    sa.Column("new_id", sa.Text, nullable=False),
    sa.Column("dropped", sa.Boolean, nullable=False),
    # The files that list them. Leaving the last of these is what drops them.
    sa.Column("rosters", sa.Text, nullable=False),
)
links = sa.Table(
    "links",
    metadata,
    sa.Column("bank", sa.Text, primary_key=True),
    sa.Column("student", sa.Text, primary_key=True),
    # Counts the student's links to this bank. Only the latest works.
    sa.Column("number", sa.Integer, nullable=False),
    # When the student was first shown the bank's answers.
    sa.Column("shown", sa.Text),
)
submissions = sa.Table(
    "submissions",
    metadata,
    sa.Column("bank", sa.Text, primary_key=True),
    sa.Column("student", sa.Text, primary_key=True),
    sa.Column("attempt", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("receipt", sa.Text, nullable=False),
    sa.Column("received", sa.Text, nullable=False),
    sa.Column("answers", sa.Text, nullable=False),
    sa.Column("variant", sa.Text, nullable=False),
    sa.Column("claimed_variant", sa.Text, nullable=False),
    # The id of the notebook that came with it.
    sa.Column("notebook", sa.Text),
)
notebooks = sa.Table(
    "notebooks",
    metadata,
    sa.Column("bank", sa.Text, primary_key=True),
    sa.Column("student", sa.Text, primary_key=True),
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("digest", sa.Text, nullable=False),
    sa.Column("language", sa.Text, nullable=False),
    sa.Column("remarks", sa.Text, nullable=False),
    sa.Column("uploaded", sa.Text, nullable=False),
    sa.Column("size", sa.Integer, nullable=False),
    # The largest come last, since SQLite reads a row only as far as the columns that are asked for.
    sa.Column("cells", sa.Text, nullable=False),
    sa.Column("pictures", sa.Text, nullable=False),
)
# What staff did, in order. Rows are only ever added. Those about the whole course have an empty bank.
actions = sa.Table(
    "actions",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("bank", sa.Text, nullable=False),
    sa.Column("taken", sa.Text, nullable=False),
    sa.Column("action", sa.Text, nullable=False),
    # Empty where that is not known.
    sa.Column("author", sa.Text, nullable=False, server_default=""),
    sa.Index("actions_by_bank", "bank", "id"),
)
_LOCK_NUMBER = 0x67726164


def connect(course: Path, url: str | None) -> sa.Engine:
    try:
        address = sa.make_url(url) if url else _embedded(course)
        if address.drivername in ("postgres", "postgresql"):
            address = address.set(drivername="postgresql+psycopg")
        # An error's text would otherwise hold the statement's values, and one of those is a secret.
        engine = sa.create_engine(address, hide_parameters=True, pool_pre_ping=address.get_backend_name() != "sqlite")
        if engine.name == "sqlite":
            sa.event.listen(engine, "connect", _make_durable)
        _migrate(engine)
    except ImportError:
        raise GraderError(
            "PostgreSQL needs its driver. In the grader's folder, run: pip install '.[postgres]'"
        ) from None
    except CommandError:
        raise GraderError("A newer version of the grader wrote this database. Upgrade this one.") from None
    except sa.exc.SQLAlchemyError as error:
        reason = str(getattr(error, "orig", "its URL cannot be read")).splitlines()[0]
        raise GraderError(f"The database cannot be opened: {reason}") from None
    return engine


def lock_course(connection: sa.Connection) -> None:
    """Hold back every other transaction that calls this, on any server, until this one ends."""
    if connection.engine.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_LOCK_NUMBER})")


def _embedded(course: Path) -> sa.URL:
    return sa.URL.create("sqlite", database=str(state_folder(course).absolute() / DATABASE_FILE))


def _make_durable(connection: Any, _: object) -> None:
    for setting in ("busy_timeout = 30000", "journal_mode = WAL", "synchronous = FULL", "fullfsync = ON"):
        connection.execute(f"PRAGMA {setting}")


def _migrate(engine: sa.Engine) -> None:
    with engine.begin() as connection:
        # Several servers may start at once.
        lock_course(connection)
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
        command.upgrade(config, "head")
