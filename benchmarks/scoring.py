"""How well a run's results.jsonl agrees with a cohort's labels."""

import json
from dataclasses import dataclass, field

#: By the start of a mistake's name in the baseline, the built-in mistakes that say the same.
BUILT_IN = {
    "median_fill": {"fill.other_statistic"},
    "dropped_rows": {"fill.rows_dropped"},
    "three_folds": {"split.fold_count"},
    "four_folds": {"split.fold_count"},
    "split_seed": {"seed.other"},
    "fold_seed": {"seed.other"},
    "val_size": {"split.other_size"},
    "no_location": {"features.one_left_out"},
    "no_income": {"features.one_left_out"},
    "no_intercept": {"model.extra_setting"},
}


def built_in_names(student):
    return {
        name for start in BUILT_IN for each in student.mistakes if each.startswith(start) for name in BUILT_IN[start]
    }


@dataclass
class Measure:
    """One thing that should hold for a share of the students to whom it applies."""

    meaning: str
    target: float
    total: int = 0
    #: The students for whom it does not hold.
    missed: list = field(default_factory=list)

    def count(self, student, holds):
        self.total += 1
        if not holds:
            self.missed.append(student)

    @property
    def held(self):
        return self.total - len(self.missed)

    @property
    def met(self):
        """A measure that applied to nobody has shown nothing, and is not met."""
        return self.total > 0 and self.held >= self.target * self.total


def score(students, results_path):
    """The measures, by a short name."""
    results = {result["student"]: result for result in map(json.loads, results_path.read_text().splitlines())}
    measures = {
        "marks": Measure("Every answer is marked as labelled", 1),
        "silence": Measure("A sheet with no wrong answer gets no diagnosis", 1),
        "first": Measure("With working: the first diagnosis is exactly the cause", 0.98),
        "confident": Measure("With working: a cause is given as likely", 0.92),
        "top three": Measure("Six answers only: a true cause is among the first three", 0.97),
        "honest": Measure("A likely diagnosis blames only what the student did", 0.99),
    }
    for student in students:
        result = results[student.id]
        statuses = {name: answer["status"] for name, answer in result["answers"].items() if name in student.answers}
        expected = {name: "wrong" if name in student.wrong else "correct" for name in student.answers}
        measures["marks"].count(student, statuses == expected)

        offered = [set(diagnosis["mistakes"]) for diagnosis in result["diagnoses"]]
        blamed = [set(each["mistakes"]) for each in result["diagnoses"] if each["confidence"] == "likely"]
        for mistakes in blamed:
            measures["honest"].count(student, mistakes <= student.mistakes | built_in_names(student))
        if not student.wrong:
            measures["silence"].count(student, not offered)
        elif student.has_listed_cause and student.shows_working:
            measures["first"].count(student, bool(offered) and offered[0] == student.mistakes)
            measures["confident"].count(student, bool(blamed))
        elif student.has_listed_cause:
            measures["top three"].count(student, any(mistakes <= student.mistakes for mistakes in offered[:3]))
    return measures
