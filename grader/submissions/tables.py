"""A table of answers as sheets, a row each."""

from datetime import datetime

from grader.bank import Bank
from grader.errors import GraderError
from grader.memo import Memo
from grader.questions.table import TableQuestion
from grader.records import Answer, Batch, Failure, Sheet, Variant
from grader.submissions.columns import ColumnMatcher, Target
from grader.submissions.grid import Grid
from grader.submissions.people import IdentityColumns, simplified
from grader.submissions.sheets import claimed_variant, parse_json
from grader.submissions.times import day_orders, parse_time

_UNFINISHED = {"notstarted", "inprogress", "overdue", "neversubmitted"}


def read_table(grid: Grid, bank: Bank, matcher: ColumnMatcher, day_first: bool | None, owner: str = "") -> Batch:
    """`owner` is whose file it is, when an LMS says so and the table need not."""
    if not grid.header:
        raise GraderError("The table is empty.", grid.name)
    columns = matcher.match(grid)
    identity = IdentityColumns(grid, set(columns.values()), matcher.roles(grid))
    if not identity.found and not owner:
        message = "No column says who each row is from. Head one 'student', or pass --column student=HEADER."
        raise GraderError(message, grid.name)
    batch = Batch([], [], _describe(grid, columns, identity))
    names, places = (
        [name for name, cell in columns if not cell],
        [i for (_, cell), i in columns.items() if not cell],
    )
    grids = _cell_columns(bank, columns)
    state, variant = identity.columns.get("state"), identity.columns.get("variant")
    variants: Memo[str, Variant | None] = Memo(lambda text: _variant(text, bank))
    moodle = any(simplified(header) == "response1" for header in grid.header)
    width = len(grid.header)
    # Empty cells past the header are a trailing separator if every row has them, and a shifted row if not.
    usual = max(width, min((len(row) for _, row in grid.rows), default=0))
    named = max(index for index, header in enumerate(grid.header) if header.strip()) + 1
    time, times = identity.columns.get("submitted"), []
    for number, row in grid.rows:
        source, length = f"{grid.name}, row {number}", len(row)
        if length < width:
            row = row + [""] * (width - length)
        if (person := identity.person(row)) is None:
            batch.notes.append(f"{source}: left out, because it is not a student's row.")
            continue
        student = person.student or owner
        if length > named and (length > usual or "".join(row[width:]).strip()):
            reason = "It has more cells than the header. Put quotes around any cell that holds the separator."
            batch.failures.append(Failure(source, reason, student))
        elif state is not None and simplified(row[state]) in _UNFINISHED:
            batch.notes.append(f"{source}: left out, because {student}'s attempt is '{row[state]}'.")
        elif student:
            if moodle:
                row = ["" if cell == "-" else cell for cell in row]
            answers: dict[str, Answer] = dict(zip(names, map(row.__getitem__, places), strict=True))
            for name, cells in grids.items():
                if not answers.get(name):
                    answers[name] = tuple(tuple("" if i is None else row[i] for i in line) for line in cells)
            claimed = None if variant is None else variants[row[variant]]
            batch.sheets.append(Sheet(student, answers, source, *person[1:4], None, False, grid.semicolons, claimed))
            times.append("" if time is None else row[time])
        elif any(row[index].strip() for index in columns.values()):
            batch.failures.append(Failure(source, "It has answers, but does not say whose they are."))
    if time is not None and not owner:
        _add_times(batch, times, bank, day_first)
    return batch


def _cell_columns(bank: Bank, columns: dict[Target, int]) -> dict[str, list[list[int | None]]]:
    """For each table question that is spread over columns, the column of each cell."""
    return {
        name: [[columns.get((name, (r, c))) for c in range(question.width)] for r in range(question.height)]
        for name, cell in columns
        if cell and isinstance(question := bank.by_id[name], TableQuestion)
    }


def _variant(text: str, bank: Bank) -> Variant | None:
    try:
        return claimed_variant(parse_json("", text[:2000]), bank)
    except GraderError:
        return None


def _describe(grid: Grid, columns: dict[Target, int], identity: IdentityColumns) -> list[str]:
    """The match, unless every header is simply an id."""
    uses = {i: name for (name, cell), i in columns.items() if not grid.header[i].startswith(f"{name}.") or not cell}
    uses |= {index: f"({role})" for role, index in identity.columns.items() if grid.header[index] != role}
    headers = [" ".join(header.split())[:70] for header in grid.header]
    lines = [f"  {headers[index]} → {use}" for index, use in sorted(uses.items()) if headers[index] != use]
    used = {*columns.values(), *identity.columns.values()}
    if unused := list(dict.fromkeys(header for i, header in enumerate(headers) if header and i not in used)):
        lines.append(f"  not used: {', '.join(header[:30] for header in unused[:15])}{', …' * (len(unused) > 15)}")
    return ["\n".join([f"Columns of {grid.name}:", *lines])] if lines else []


def _add_times(batch: Batch, texts: list[str], bank: Bank, day_first: bool | None) -> None:
    sheets, distinct = batch.sheets, dict.fromkeys(texts)
    matters = bank.due or len({sheet.student for sheet in sheets}) < len(sheets)
    orders = day_orders(list(distinct)) if day_first is None else [day_first]
    readings = [{text: parse_time(text, order, bank.due) for text in distinct} for order in orders]

    def consequences(times: dict[str, datetime | None]) -> list[tuple[int, float]]:
        """The order of each student's sheets, and how late each is."""
        zone = bank.due.tzinfo if bank.due else None
        due = bank.due.timestamp() if bank.due else float("inf")
        stamps = [t.replace(tzinfo=t.tzinfo or zone).timestamp() if (t := times[text]) else 0 for text in texts]
        order = sorted(range(len(sheets)), key=lambda index: (sheets[index].student, stamps[index]))
        return [(index, max(0, stamps[index] - due)) for index in order]

    if len(readings) > 1 and consequences(readings[0]) != consequences(readings[1]):
        index = next(i for i, text in enumerate(texts) if readings[0][text] != readings[1][text])
        raise GraderError(
            f"In '{texts[index]}', either the day or the month could come first, and it changes the grades. "
            "Pass --day-first or --month-first.",
            sheets[index].source,
        )
    timed = []
    for sheet, text in zip(sheets, texts, strict=True):
        if readings[0][text] is None and matters and text.strip(" -"):
            reason = (
                f"The time '{text:.40}' cannot be read. Write it like 2027-03-01 18:05, or 18:05+09:00 with its zone."
            )
            batch.failures.append(Failure(sheet.source, reason, sheet.student))
        else:
            timed.append(sheet._replace(submitted=readings[0][text]))
    sheets[:] = timed
