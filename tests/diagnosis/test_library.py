"""The contract that every operator passes, on references in several styles."""

import ast
import re
from functools import cache

import pytest
from support.styles import STYLES, write_homework

from grader import Assignment
from grader.bank.library_ids import BUILT_IN_IDS
from grader.diagnosis.catalogue import fingerprint
from grader.diagnosis.library.mutants import OPERATORS, changes_of, modules
from grader.diagnosis.library.script import Script
from grader.runs.edits import apply, as_edits, locate, overlap
from grader.runs.job import Purpose
from grader.runs.trace import read_trace

KINDS = "split rows state model selection fill target seed features metric arithmetic"
each_operator = pytest.mark.parametrize("operator", OPERATORS.values(), ids=OPERATORS)


def traced(bank):
    builder = Assignment(bank).builder
    (run,) = builder.runner.run([builder.job({}, purpose=Purpose.TRACE)])
    assert not run.error
    return builder, Script(builder.texts, read_trace(run.values[0]))


@pytest.fixture(scope="module")
def references(tmp_path_factory):
    return {style: traced(write_homework(tmp_path_factory.mktemp(style), style)) for style in STYLES}


@cache
def all_modules(script):
    return modules(
        each for operator in OPERATORS.values() for change in changes_of(operator, script) for each in change.splices
    )


def test_the_ids_that_banks_may_name_are_those_of_the_operators():
    assert sorted(OPERATORS) == sorted(BUILT_IN_IDS)


@each_operator
def test_it_has_words_for_the_student(operator):
    assert re.fullmatch(rf"({KINDS.replace(' ', '|')})\.[a-z_]+", operator.id)
    assert 10 <= len(operator.title) <= 70
    assert len(operator.say) >= 50
    assert operator.say.endswith(".")
    assert [each.title for each in OPERATORS.values()].count(operator.title) == 1
    if operator.defensible:
        assert not re.search("mistake|wrong|error", f"{operator.title} {operator.say}")


@each_operator
def test_its_edits_are_python_and_can_be_written_as_yaml(operator, references):
    for _, script in references.values():
        for change in changes_of(operator, script):
            edited = apply(script.texts, change.splices)
            assert not overlap(change.splices)
            assert all(map(ast.parse, edited))
            assert change.share > 0
            assert apply(script.texts, locate(as_edits(change.splices, script.texts), script.texts)) == edited


@each_operator
def test_it_changes_an_answer_of_some_reference(operator, references):
    def changes_an_answer(builder, script, change):
        right, edited = builder.try_changes({}, [(), change.splices], modules=all_modules(script))
        assert not re.match("NameError|SyntaxError|ImportError|ModuleNotFoundError", edited.run.error)
        return edited.values and fingerprint(edited.values) != fingerprint(right.values)

    candidates = [
        (*reference, change) for reference in references.values() for change in changes_of(operator, reference[1])
    ]
    assert any(changes_an_answer(*candidate) for candidate in candidates)


@pytest.mark.parametrize("style", ["flat_notebook", "by_hand"])
def test_no_operator_goes_by_the_name_of_a_variable_or_a_column(references, tmp_path, style):
    names = "df|df_[a-z]+|[Xy]_[a-z]+|learn|check|final|fitted_on|scored_on|scores|model|bloomed|height|order|seed_mass"

    def renamed(text):
        return re.sub(rf"\b({names})\b", r"other_\1_name", text)

    script, other = references[style][1], traced(write_homework(tmp_path, style, change=renamed))[1]
    # These look for names that resemble each other.
    for operator in (each for each in OPERATORS.values() if not re.search("other_(column|quantity)", each.id)):
        assert len(changes_of(operator, other)) == len(changes_of(operator, script)), operator.id


def test_tracing_copes_with_any_syntax(desk):
    desk.write(
        "odd.py",
        """
        from __future__ import annotations
        from dataclasses import dataclass
        import math

        @dataclass
        class Ball:
            radius: float = 2.0
            def volume(self) -> float:
                return super().__hash__ and 4 / 3 * math.pi * self.radius ** 3

        match Ball():
            case Ball(radius=r) if (twice := r * 2) > 1:
                note = f"é {twice:{r:.0f}} {Ball().volume()!r}"
        first, *rest = [n * 1.5 for n in range(1, 4)]; größe = first * Ball().volume()
        """,
    )
    desk.write(
        "bank.yaml", "reference: odd.py\nquestions: [{id: v, type: number, prompt: P, value: größe, decimals: 3}]"
    )
    diagnoses = Assignment("bank.yaml").mark({"v": "25.132741"}).diagnoses
    assert "arithmetic.power" in {name for each in diagnoses for name in each.mistakes}
