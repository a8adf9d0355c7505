import pytest
from support.causes import homework, in_short

from grader.diagnosis.evidence import Part

pytestmark = pytest.mark.usefixtures("desk")


def told(changes, **answers):
    return in_short(homework({"a": changes}).mark(answers).diagnoses)


def test_a_partly_right_table_is_diagnosed_from_the_cells_that_are_filled_in():
    assert told({"cells": [4.5, 6.78912]}, cells=("", "6.78912")) == ["a likely"]


def test_blank_and_unreadable_answers_are_no_evidence():
    assert told({"x": 1.23456, "y": 9.0, "z": 9.0}, x="1.23456", y="", z="no idea") == ["a likely"]


def test_one_slip_in_every_wrong_answer_casts_doubt_on_a_mistake():
    assert told({"x": -1.0, "y": -2.0, "z": -3.0}, x="-1.00001", y="-2.000") == ["a possible"]


def test_different_slips_cast_none():
    assert told({"x": -1.0, "y": 200.0}, x="-1.00001", y="200.000") == ["a likely"]


@pytest.mark.parametrize(("causes", "typed"), [({"a": {"x": 9.0}}, "1.000"), ({}, "9.000")])
def test_nothing_is_weighed_for_a_right_sheet_or_without_mistakes(monkeypatch, causes, typed):
    monkeypatch.setattr(Part, "weigh", lambda *_: pytest.fail("This work is wasted."))
    assert homework(causes).mark({"x": typed}).diagnoses == ()
