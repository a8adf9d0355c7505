"""The notebooks in the database. An upload waits there until a submission names it."""

import json
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import lru_cache, partial
from typing import Any

import sqlalchemy as sa

from grader.records import Attachment, Notebook, NotebookCell
from grader.server.database import notebooks, submissions
from grader.server.packing import Packed, unpack_cells
from grader.submissions.limits import MB

#: What one student's submitted notebooks may take in one bank. Beyond it, the oldest go.
ROOM_BYTES = 25 * MB
NO_LONGER_KEPT = Attachment(None, remarks=("Its notebook is no longer kept, because later ones took its room.",))
#: Each submission, with all but the content of its notebook.
WITH_NOTEBOOKS = sa.select(
    submissions, notebooks.c.name, notebooks.c.digest, notebooks.c.language, notebooks.c.remarks
).outerjoin(
    notebooks,
    (notebooks.c.bank == submissions.c.bank)
    & (notebooks.c.student == submissions.c.student)
    & (notebooks.c.id == submissions.c.notebook),
)


class _StoredCells(Sequence[NotebookCell]):
    """Loaded when they are read. Marking never reads them, and a large class's would not fit in memory."""

    def __init__(self, load: Callable[[], tuple[NotebookCell, ...]]) -> None:
        self._load = load

    def __getitem__(self, index: Any) -> Any:
        return self._load()[index]

    def __iter__(self) -> Iterator[NotebookCell]:
        return iter(self._load())

    def __len__(self) -> int:
        return len(self._load())


class StoredNotebooks:
    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine
        self._cells = lru_cache(maxsize=8)(self._load_cells)

    def attachment(self, row: Any, pictures: bool) -> Attachment | None:
        """For a row of `WITH_NOTEBOOKS`. Nothing in it is `found`, since the student confirmed their answers."""
        if not row["notebook"]:
            return None
        if row["digest"] is None:
            return NO_LONGER_KEPT
        cells = _StoredCells(partial(self._cells, row["bank"], row["student"], row["notebook"], pictures))
        notebook = Notebook(digest=row["digest"], cells=cells, name=row["name"], language=row["language"])
        return Attachment(notebook, remarks=tuple(json.loads(row["remarks"])))

    def uploaded(self, bank: str, receipt: str) -> datetime | None:
        """When a submission's notebook came, which may be after its answers did."""
        query = WITH_NOTEBOOKS.with_only_columns(notebooks.c.uploaded)
        with self._engine.connect() as connection:
            time = connection.scalar(query.where(submissions.c.bank == bank, submissions.c.receipt == receipt))
        return datetime.fromisoformat(time) if time else None

    def _load_cells(self, bank: str, student: str, notebook: str, pictures: bool) -> tuple[NotebookCell, ...]:
        columns = [notebooks.c.cells, notebooks.c.pictures] if pictures else [notebooks.c.cells]
        query = sa.select(*columns).where(_of(bank, student), notebooks.c.id == notebook)
        with self._engine.connect() as connection:
            row = connection.execute(query).first()
        # The student may have replaced it since their submissions were listed.
        return unpack_cells(*row) if row else ()


class OwnNotebooks:
    """One student's notebooks in one bank, during their turn to submit."""

    def __init__(self, connection: sa.Connection, bank: str, student: str) -> None:
        self._connection, self._bank, self._student = connection, bank, student

    def has(self, notebook: str) -> bool:
        query = sa.select(notebooks.c.id).where(_of(self._bank, self._student))
        return notebook in self._connection.scalars(query).all()

    def hold(self, packed: Packed, now: datetime) -> None:
        """Keep an upload, in place of any other that no submission has named."""
        self._keep_only([packed.id, *self._submitted()])
        if not self.has(packed.id):
            size = sum(len(each.encode()) for each in packed)
            row = {"bank": self._bank, "student": self._student, "uploaded": now.isoformat(), "size": size}
            self._connection.execute(notebooks.insert(), packed._asdict() | row)

    def make_room(self) -> None:
        """Keep those of the latest submissions, as many as fit."""
        room, kept = ROOM_BYTES, []
        for notebook, size in self._submitted().items():
            room -= size
            if room >= 0:
                kept.append(notebook)
        self._keep_only(kept)

    def _submitted(self) -> dict[str, int]:
        """The size of each that a submission names, the latest first."""
        query = WITH_NOTEBOOKS.with_only_columns(notebooks.c.id, notebooks.c.size)
        query = query.where(_of(self._bank, self._student)).order_by(submissions.c.attempt.desc())
        return {row.id: row.size for row in self._connection.execute(query)}

    def _keep_only(self, kept: list[str]) -> None:
        self._connection.execute(notebooks.delete().where(_of(self._bank, self._student), notebooks.c.id.not_in(kept)))


def _of(bank: str, student: str) -> sa.ColumnElement[bool]:
    return (notebooks.c.bank == bank) & (notebooks.c.student == student)
