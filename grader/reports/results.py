"""Everything that `grader grade` writes."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from grader.bank import Bank
from grader.bank.variants import refuse_moves
from grader.errors import GraderError
from grader.files import shown
from grader.output.folder import OutputFolder, file_names
from grader.output.templating import template_faults
from grader.records import Graded
from grader.reports.changes import ScoreChange, compare, records
from grader.reports.class_page import class_page
from grader.reports.overview import Overview
from grader.reports.reporter import Reporter
from grader.reports.tables import GRADEBOOKS, cell, grades_table, result_lines, to_csv

#: Excel reads a CSV file as UTF-8 only if it starts with this.
_BOM = "\ufeff"


class Written(NamedTuple):
    overview: Overview
    changes: list[ScoreChange]


def write_results(bank: Bank, graded: Graded, out: str | Path, reports: bool, gradebooks: Iterable[str]) -> Written:
    folder, results = OutputFolder(out), graded.results
    if folder.previous.get("files") and folder.previous.get("bank") != bank.id:
        other = folder.previous.get("bank", "another command")
        raise GraderError(f"This folder holds the output of '{other}'. Use another --out.", shown(folder.path))
    # Kept for everyone ever graded into this folder, since a later run may cover only some of them.
    variants = folder.previous.get("variants", {})
    refuse_moves(bank, variants, f"graded in {shown(folder.path)}")
    variants |= {result.student: result.key.variant for result in results}
    keys = [[key.variant, key.answers] for key in dict.fromkeys(result.key for result in results)]

    lines = list(result_lines(results))
    unchanged = set(lines) if folder.previous else ()
    differing = (line for line in folder.old_lines("results.jsonl") if line not in unchanged)
    changes = compare(bank, records(differing), results, folder.previous.get("keys", []))
    overview = Overview(bank, results)
    links = {s: f"reports/{name}.html" for s, name in file_names(r.student for r in results).items()} if reports else {}
    with folder.rewriting(bank=bank.id, keys=keys, variants=variants), template_faults():
        folder.write("results.jsonl", lines)
        table = grades_table(bank, graded)
        folder.write("grades.csv", table if table.isascii() else _BOM + table)
        folder.write("index.html", class_page(bank, graded, overview, links, changes))
        if changes:
            rows = ([cell(student), before, after, cell(why)] for student, before, after, why, _ in changes)
            folder.write("changes.csv", _BOM + to_csv([ScoreChange._fields[:4], *rows]))
        for name in dict.fromkeys(gradebooks):
            folder.write(f"{name}.csv", GRADEBOOKS[name](bank, results))
        if reports:
            reporter = Reporter(bank, graded.level)
            for result in results:
                folder.write(links[result.student], reporter.page(result))
    return Written(overview, changes)
