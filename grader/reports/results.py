"""Everything that `grader grade` writes."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from grader.bank import Bank
from grader.bank.variants import refuse_moves
from grader.files import shown
from grader.formats.gradebooks import GRADEBOOKS, column_of
from grader.output.folder import file_names, rewriting
from grader.output.spreadsheet import cell, for_excel, to_csv
from grader.output.templating import template_faults
from grader.records import Graded
from grader.reports.changes import ScoreChange, compare, keys_used, records
from grader.reports.class_page import class_page
from grader.reports.overview import Overview
from grader.reports.reporter import Reporter
from grader.reports.tables import grades_table, result_lines


class Written(NamedTuple):
    overview: Overview
    changes: list[ScoreChange]


def write_results(
    bank: Bank, graded: Graded, out: str | Path, reports: bool, gradebooks: Iterable[str], earlier: list[ScoreChange]
) -> Written:
    results = graded.results
    overview = Overview(bank, results)
    names = file_names(result.student for result in results) if reports else {}
    links = {student: f"reports/{name}.html" for student, name in names.items()}
    with_notebook = [result for result in results if result.sheet.notebook] if reports else []
    notebook_links = {each.student: f"notebooks/{names[each.student]}.html" for each in with_notebook}
    with rewriting(out, owner=("bank", bank.id)) as folder, template_faults():
        # Kept for everyone ever graded into this folder, since a later run may cover only some of them.
        variants = folder.previous.get("variants", {})
        refuse_moves(bank, variants, f"graded in {shown(folder.path)}")
        folder.notes["variants"] = variants | {result.student: result.key.variant for result in results}
        folder.notes["keys"] = keys_used(results)

        written: set[int] = set()
        folder.write("results.jsonl", _noting_hashes(result_lines(results), written))
        differing = (line for line in folder.old_lines("results.jsonl") if hash(line) not in written)
        changes = earlier + compare(bank, records(differing), results, folder.previous.get("keys", []))
        folder.write("grades.csv", grades_table(bank, graded.grades))
        folder.write("index.html", class_page(bank, graded, overview, links, notebook_links, changes))
        if changes:
            rows = [[cell(each.student), each.before, each.after, cell(each.why)] for each in changes]
            folder.write("changes.csv", for_excel(to_csv([["student", "before", "after", "why"], *rows])))
        for name in dict.fromkeys(gradebooks):
            folder.write(f"{name}.csv", GRADEBOOKS[name]([column_of(bank, graded.grades)]))
        if reports:
            reporter = Reporter(bank, graded.level)
            for result in results:
                folder.write(links[result.student], reporter.page(result))
        if with_notebook:
            for_staff = Reporter(bank, "full")
            for result in with_notebook:
                folder.write(notebook_links[result.student], for_staff.staff_page(result))
    return Written(overview, changes)


def _noting_hashes(lines: Iterable[bytes], hashes: set[int]) -> Iterator[bytes]:
    """By these, the last run's unchanged lines are known without parsing them, or holding the new ones in memory."""
    for line in lines:
        hashes.add(hash(line))
        yield line
