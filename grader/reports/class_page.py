"""The class page, for staff."""

from collections.abc import Mapping

from grader.bank import Bank
from grader.output.templating import environment
from grader.records import Diagnosis, Graded, Key
from grader.reports.changes import ScoreChange
from grader.reports.notebook import with_links
from grader.reports.overview import Overview


def class_page(
    bank: Bank,
    graded: Graded,
    overview: Overview,
    links: Mapping[str, str],
    notebook_links: Mapping[str, str],
    changes: list[ScoreChange],
    template: str = "class.html",
    **extra: object,
) -> str:
    """`links` has the address of each student's report, and `notebook_links` that of the page with their notebook."""

    def summary(diagnoses: tuple[Diagnosis, ...]) -> str:
        likely = [each for each in diagnoses if each.confidence == "likely"]
        causes = (" and ".join(blame.deviation.title for blame in each.blames) for each in likely or diagnoses)
        return ("Possibly: " if diagnoses and not likely else "") + "; or ".join(causes)

    def accepted(name: str, key: Key) -> str:
        question = bank.by_id[name]
        return question.accepts(question.solve(key.accepted.get(name, [])))

    page = environment(bank).get_template(template)
    return page.render(
        bank=bank,
        graded=graded,
        overview=overview,
        links=links,
        notebook_links=notebook_links,
        accepted=accepted,
        with_links=with_links,
        changes=changes,
        summaries={each: summary(each) for each in {result.diagnoses for result in graded.results}},
        **extra,
    )
