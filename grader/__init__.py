"""Grades quizzes and numeric homework, and says which mistake produced a wrong answer.

>>> homework = Assignment("questions/lead-scoring.yaml")
>>> graded = homework.grade(homework.read("submissions/lead-scoring"))
>>> homework.write(graded, "out")
"""

from grader.bank import Bank, load_bank
from grader.course.assignment import Assignment
from grader.course.course import Course
from grader.errors import GraderError
from grader.integrations.jupyter import Quiz
from grader.records import Batch, Diagnosis, Graded, Key, Mark, Person, Result, Sheet
from grader.runs.runner import Runner
from grader.submissions import read_roster

__all__ = [
    "Assignment",
    "Bank",
    "Batch",
    "Course",
    "Diagnosis",
    "Graded",
    "GraderError",
    "Key",
    "Mark",
    "Person",
    "Quiz",
    "Result",
    "Runner",
    "Sheet",
    "load_bank",
    "read_roster",
]
