"""A table of answers as sheets, a row each."""

from datetime import UTC, datetime
from functools import cache

from grader.bank import Bank
from grader.bank.times import with_offset
from grader.errors import GraderError
from grader.questions.base import is_blank
from grader.questions.table import TableQuestion
from grader.records import Answer, Batch, Failure, Sheet, Source, Variant
from grader.submissions.columns import ColumnMatcher, Position, Target
from grader.submissions.grid import Grid
from grader.submissions.people import IdentityColumns, simplified
from grader.submissions.sheets import claimed_variant, parse_json
from grader.submissions.stored import ABOUT_HEADERS, RECEIPT, reheaded_columns, stored_answer
from grader.submissions.times import day_orders, parse_time

_UNFINISHED = {"notstarted", "inprogress", "overdue", "neversubmitted"}


def read_table(grid: Grid, bank: Bank, matcher: ColumnMatcher, day_first: bool | None, owner: str = "") -> Batch:
    """`owner` is whose file it is, when an LMS says so and the table need not."""
    if not grid.header:
        raise GraderError("The table is empty.", grid.name)
    columns = matcher.match(grid)
    identity = IdentityColumns(grid, set(columns.values()), reheaded_columns(grid.header) | matcher.roles(grid))
    if not identity.found and not owner:
        message = "No column says who each row is from. Head one 'student', or pass --column student=HEADER."
        raise GraderError(message, grid.name)
    receipt = None if owner else _receipt_column(grid, identity)
    answers = _AnswerColumns(grid, bank, columns)
    if receipt is not None:
        about = [index for role, index in identity.columns.items() if role in ("student", *ABOUT_HEADERS)]
        answers.take_the_rest_as_stored(grid, set(about))
    state, time, variant = map(identity.columns.get, ("state", "submitted", "variant"))
    variant_named = cache(lambda text: _variant(text, bank))

    batch, times = Batch([], [], _describe(grid, columns, identity)), []
    width = len(grid.header)
    # Empty cells past the header are a trailing separator if every row has them, and a shifted row if not.
    usual_length = max(width, min((len(row) for _, row in grid.rows), default=0))
    last_header = max(index for index, header in enumerate(grid.header) if header.strip())
    for number, row in grid.rows:
        source, length = Source(grid.name, number), len(row)
        if length < width:
            row = row + [""] * (width - length)
        person = identity.person(row)
        if person is None:
            batch.notes.append(f"{source}: left out, because it is not a student's row.")
            continue
        student = person.student or owner
        if length > last_header + 1 and (length > usual_length or "".join(row[width:]).strip()):
            reason = "It has more cells than the header. Put quotes around any cell that holds the separator."
            batch.failures.append(Failure(str(source), reason, student))
        elif state is not None and receipt is None and simplified(row[state]) in _UNFINISHED:
            batch.notes.append(f"{source}: left out, because {student}'s attempt is '{row[state]}'.")
        elif student:
            if receipt is not None and RECEIPT.fullmatch(row[receipt]):
                source = source._replace(receipt=row[receipt])
            sheet = Sheet(
                student=student,
                answers=answers.of(row),
                source=source,
                name=person.name,
                email=person.email,
                canvas_id=person.canvas_id,
                decimal_comma=grid.semicolons,
                variant=None if variant is None else variant_named(row[variant]),
            )
            batch.sheets.append(sheet)
            times.append("" if time is None else row[time])
        elif any(row[index].strip() for index in columns.values()):
            batch.failures.append(Failure(str(source), "It has answers, but does not say whose they are."))
    if time is not None and not owner:
        _add_times(batch, times, bank, day_first)
    return batch


class _AnswerColumns:
    def __init__(self, grid: Grid, bank: Bank, columns: dict[Target, int]) -> None:
        self._used = set(columns.values())
        self._whole = {name: index for (name, cell), index in columns.items() if not cell}
        #: For each table question that is spread over columns, the column of each cell.
        self._by_cell = {
            name: [
                [columns.get(Target(name, Position(row, column))) for column in range(question.width)]
                for row in range(question.height)
            ]
            for name, cell in columns
            if cell and isinstance(question := bank.by_id[name], TableQuestion)
        }
        self._dash_is_blank = any(simplified(header) == "response1" for header in grid.header)  # As in Moodle.
        self._is_stored = False

    def take_the_rest_as_stored(self, grid: Grid, about: set[int]) -> None:
        """In a server's own table, a column that matches nothing answers a question that has since been renamed."""
        for index, header in enumerate(grid.header):
            if header.strip() and index not in self._used | about:
                self._whole[header] = index
        self._is_stored, self._dash_is_blank = True, False

    def of(self, row: list[str]) -> dict[str, Answer]:
        if self._dash_is_blank:
            row = ["" if cell == "-" else cell for cell in row]
        answers: dict[str, Answer] = {name: row[index] for name, index in self._whole.items()}
        if self._is_stored:
            answers = {name: stored_answer(row[index]) for name, index in self._whole.items()}
        for name, lines in self._by_cell.items():
            if not answers.get(name):
                answers[name] = tuple(tuple("" if index is None else row[index] for index in line) for line in lines)
        if self._is_stored:
            return {name: answer for name, answer in answers.items() if not is_blank(answer)}
        return answers


def _receipt_column(grid: Grid, identity: IdentityColumns) -> int | None:
    """The column of receipts, if this table came from our own server."""
    index = identity.columns.get("receipt")
    if index is not None and any(RECEIPT.fullmatch(row[index]) for _, row in grid.rows[:50] if index < len(row)):
        return index
    return None


def _variant(text: str, bank: Bank) -> Variant | None:
    try:
        return claimed_variant(parse_json("", text[:2000]), bank)
    except GraderError:
        return None


def _describe(grid: Grid, columns: dict[Target, int], identity: IdentityColumns) -> list[str]:
    """How the columns were matched, unless every header is simply an id."""
    uses = {}
    for (name, cell), index in columns.items():
        if not (cell and grid.header[index].startswith(f"{name}.")):
            uses[index] = name
    uses |= {index: f"({role})" for role, index in identity.columns.items() if grid.header[index] != role}
    headers = [" ".join(header.split())[:70] for header in grid.header]
    lines = [f"  {headers[index]} → {use}" for index, use in sorted(uses.items()) if headers[index] != use]
    used = {*columns.values(), *identity.columns.values()}
    unused = list(dict.fromkeys(header[:30] for index, header in enumerate(headers) if header and index not in used))
    if len(unused) > 15:
        unused[15:] = ["…"]
    if unused:
        lines.append(f"  not used: {', '.join(unused)}")
    return ["\n".join([f"Columns of {grid.name}:", *lines])] if lines else []


def _add_times(batch: Batch, texts: list[str], bank: Bank, day_first: bool | None) -> None:
    """Give each sheet the time in its text. A sheet whose time matters and cannot be read becomes a failure."""
    sheets, distinct = batch.sheets, list(dict.fromkeys(texts))
    home = bank.due
    if bank.course.time_zone:
        home = datetime.now(UTC).astimezone(bank.course.time_zone)
    orders = day_orders(distinct) if day_first is None else [day_first]
    times, *rival = [{text: parse_time(text, order, home) for text in distinct} for order in orders]

    def consequences(reading: dict[str, datetime | None]) -> list[tuple[int, float]]:
        """The order of each student's sheets, and how late each is."""
        due = bank.due.timestamp() if bank.due else float("inf")
        stamps = [with_offset(time, bank.zone).timestamp() if time else 0 for time in map(reading.get, texts)]
        order = sorted(range(len(sheets)), key=lambda index: (sheets[index].student, stamps[index]))
        return [(index, max(0, stamps[index] - due)) for index in order]

    if rival and consequences(times) != consequences(rival[0]):
        index = next(index for index, text in enumerate(texts) if times[text] != rival[0][text])
        raise GraderError(
            f"In '{texts[index]}', either the day or the month could come first, and it changes the grades. "
            "Pass --day-first or --month-first.",
            str(sheets[index].source),
        )
    times_matter = bank.due or len({sheet.student for sheet in sheets}) < len(sheets)
    timed = []
    for sheet, text in zip(sheets, texts, strict=True):
        if times[text] is None and times_matter and text.strip(" -"):
            reason = (
                f"The time '{text:.40}' cannot be read, or its zone could be several. "
                "Write it like 2027-03-01 18:05, or 18:05+09:00 with its zone."
            )
            batch.failures.append(Failure(str(sheet.source), reason, sheet.student))
        else:
            timed.append(sheet._replace(submitted=times[text]))
    sheets[:] = timed
