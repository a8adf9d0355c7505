"""What the commands have in common: opening a bank, showing progress, and printing safely."""

import codecs
import gc
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click

from grader import Assignment
from grader.cli.running import for_search, make_runner
from grader.files import printable

PATH = click.Path(path_type=Path)


def say(text: object = "", **style: Any) -> None:
    click.secho(printable(text), **style)


def warn(text: object) -> None:
    say(text, err=True)


def say_table(rows: Sequence[Sequence[object]], indent: str = "  ") -> None:
    texts = [list(map(str, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    for row in texts:
        say(indent + "  ".join(text.ljust(width) for text, width in zip(row, widths, strict=True)).rstrip())


def say_some(lines: Sequence[str], rest: str, most: int = 10) -> None:
    """The first few lines, and where to find the rest."""
    for line in lines[:most]:
        say(f"  {line}")
    if len(lines) > most:
        say(f"  … and {len(lines) - most:,} more {rest}")


def pause_garbage_collection() -> None:
    """A class is millions of small objects and no cycles: collecting, now or at exit, would only slow grading down."""
    gc.disable()
    for restore in (gc.enable, gc.freeze):
        click.get_current_context().call_on_close(restore)


def pairs(ctx: click.Context, option: click.Parameter, values: Iterable[str]) -> dict[str, str]:
    """The values of a NAME=VALUE option."""
    parts = [value.partition("=") for value in values]
    if not all(all(each) for each in parts):
        raise click.BadParameter(f"write it as {option.metavar}")
    return {name: value for name, _, value in parts}


data_option = click.option(
    "--data", multiple=True, metavar="NAME=PATH", callback=pairs, help="Use this file for that data."
)


def running_options(command: Callable[..., None]) -> Callable[..., None]:
    """Where the reference runs, for `make_runner`."""
    cluster = click.option("--cluster", metavar="ADDRESS", help="Send the runs to this Dask scheduler.")
    jobs = click.option("--jobs", type=click.IntRange(min=1), help="Runs at a time.  [default: all cores]")
    return jobs(cluster(command))


def with_assignment(command: Callable[..., None]) -> Callable[..., None]:
    """Take BANK and the options for building its key, and pass the opened assignment on."""

    @click.argument("bank", type=PATH)
    @data_option
    @click.option("--decisions", type=PATH, help="Staff decisions, if not BANK.decisions.yaml beside the bank.")
    @running_options
    @wraps(command)
    def opened(
        bank: Path,
        data: dict[str, str],
        decisions: Path | None,
        jobs: int | None,
        cluster: str | None,
        **options: Any,
    ) -> None:
        runner = make_runner(jobs, cluster)
        assignment = Assignment(bank, data=data, decisions=decisions, runner=runner, search_runner=for_search(runner))
        command(assignment, **options)

    return opened


def date_and_encoding_options(command: Callable[..., None]) -> Callable[..., None]:
    dates = click.option(
        "--day-first/--month-first", default=None, help="How to read 3/2/2027, if the file cannot tell."
    )
    encoding = click.option("--encoding", callback=_encoding, help="If not UTF-8, UTF-16 or Windows-1252.")
    return encoding(dates(command))


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """How to read submissions. The command gets them as `**reading`, for `Assignment.read`."""
    columns = click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="ID=HEADER",
        callback=pairs,
        help="The column that holds a question, 'student' or 'submitted'.",
    )
    return columns(date_and_encoding_options(command))


def _encoding(ctx: click.Context, option: click.Parameter, name: str | None) -> str | None:
    try:
        return name and codecs.lookup(name).name
    except LookupError:
        raise click.BadParameter(f"'{name}' is not an encoding") from None
