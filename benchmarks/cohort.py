"""A seeded class for the lead-scoring homework, labelled with what each student did.

The answers and the labels both come from baselines/course_style.py. Nothing here uses the grader or its reference.
"""

import csv
import random
from decimal import ROUND_HALF_UP, Decimal
from itertools import combinations
from typing import NamedTuple

from baselines import course_style
from threadpoolctl import threadpool_limits

#: Steps 3 to 5 of the instructions, and then steps 6 and 7. A mistake is sometimes made in only one of the two.
HOLD_OUT = (
    "best_feature",
    *(f"auc_{column}" for column in course_style.NUMBER_COLUMNS),
    *("val_auc", "crossing", "f1_threshold", "f1"),
)
CROSS_VALIDATION = (
    *("cv_mean", "cv_std"),
    *(f"{figure}_c_{size}" for size in course_style.C_VALUES for figure in ("mean", "std")),
    "best_c",
)
QUESTIONS = HOLD_OUT + CROSS_VALIDATION
#: These carry the points. The others are optional working.
GRADED = ("best_feature", "val_auc", "crossing", "f1_threshold", "cv_std", "best_c")
CHOICES = ("best_feature", "best_c")
THRESHOLDS = ("crossing", "f1_threshold")

#: The mistakes that students make most, and also make two at a time.
COMMON = ("numeric_only", "target_as_feature", "split_60_40", "lbfgs", "hard_labels", "sample_std", "scores_not_reset")
#: A cause is the tuple of the mistakes that one student makes.
RIGHT = ()
SINGLES = [(name,) for name in course_style.LISTED]
PAIRS = list(combinations(COMMON, 2))
UNLISTED = [(name,) for name in course_style.UNLISTED]
#: Each kind of student, in percent of the class.
SHARES = {"right": 15, "one mistake": 45, "one mistake in half": 5, "pair": 20, "unlisted": 15}
#: The decimal places that a student types. 17 is a pasted float.
PLACES = (3, 3, 4, 17)


class Student(NamedTuple):
    id: str
    #: As typed, by question.
    answers: dict[str, str]
    mistakes: frozenset[str]
    shows_working: bool
    #: The questions that a fair marker calls wrong.
    wrong: frozenset[str]

    @property
    def has_listed_cause(self):
        """Whether there is a wrong answer, and the bank lists all that led to it."""
        return bool(self.wrong and self.mistakes) and self.mistakes <= course_style.LISTED.keys()


def solve_causes(data=course_style.LEADS, causes=(*SINGLES, *PAIRS, *UNLISTED)):
    """The right answers and those of each cause, by cause. Each takes about a second."""
    # The models are small, and on a busy machine BLAS threads mostly wait for each other.
    with threadpool_limits(1):
        return {cause: course_style.solve(data, cause) for cause in (RIGHT, *causes)}


def make_cohort(machines, count, seed):
    """`count` students. `machines` holds what `solve_causes` gave on each of the computers that they work on."""
    rng = random.Random(seed)
    solved_causes = machines[0].keys()
    singles = [cause for cause in SINGLES if cause in solved_causes]
    common_twice = singles + [(name,) for (name,) in singles if name in COMMON]
    causes_of = {
        "right": [RIGHT],
        "one mistake": common_twice,
        "one mistake in half": common_twice,
        "pair": [cause for cause in PAIRS if cause in solved_causes],
        "unlisted": [cause for cause in UNLISTED if cause in solved_causes],
    }
    students = []
    for number, kind in enumerate(rng.choices(list(SHARES), list(SHARES.values()), k=count)):
        solved, cause = rng.choice(machines), rng.choice(causes_of[kind])
        values = dict(solved[cause])
        if kind == "one mistake in half":
            done_rightly = rng.choice([HOLD_OUT, CROSS_VALIDATION])
            values |= {question: solved[RIGHT][question] for question in done_rightly}
        shows_working, places = rng.random() < 0.5, rng.choice(PLACES)
        answered = QUESTIONS if shows_working else GRADED
        answers = {question: as_typed(question, values[question], places) for question in answered}
        wrong = {
            question for question in answered if not is_right(question, answers[question], solved[RIGHT][question])
        }
        students.append(Student(f"s{number:05}", answers, frozenset(cause), shows_working, frozenset(wrong)))
    return students


def as_typed(question, value, places):
    return str(value) if question in CHOICES else str(round(float(value), places))


def is_right(question, typed, right):
    """A number is right when it rounds to the same digits as the key, or is within half of the last one."""
    if question in CHOICES:
        return typed == str(right)
    step = Decimal("0.01") if question in THRESHOLDS else Decimal("0.001")
    given, key = Decimal(typed), Decimal(str(right))
    return abs(given - key) <= step / 2 or given.quantize(step, ROUND_HALF_UP) == key.quantize(step, ROUND_HALF_UP)


def write_cohort(students, path):
    with open(path, "w", newline="") as file:
        writer = csv.DictWriter(file, ["student", *QUESTIONS])
        writer.writeheader()
        writer.writerows({"student": student.id, **student.answers} for student in students)
    return path
