import random

import pytest
from pytest import approx

from grader.diagnosis.chance import LabelChance, NumberChance

rng = random.Random(1)
CLUSTER = [rng.uniform(0.50, 0.54) for _ in range(60)]


def test_a_number_among_many_runs_is_no_surprise():
    chance = NumberChance([0.4], CLUSTER)
    assert chance(0.52, 0.001, 0.12) > 10 * chance(0.28, 0.001, 0.12)


def test_the_chances_of_all_numbers_add_up_to_about_one():
    chance = NumberChance([0.4], CLUSTER)
    numbers = [each / 1000 for each in range(1000) if each != 400]
    assert 0.8 < sum(chance(number, 0.001, abs(number - 0.4)) for number in numbers) < 2


def test_each_further_digit_makes_a_number_ten_times_as_rare():
    chance = NumberChance([0.4], CLUSTER)
    assert chance(0.52, 1e-5, 0.12) == approx(10 * chance(0.52, 1e-6, 0.12))


def test_an_accuracy_on_few_rows_is_no_rarer_for_its_digits():
    chance = NumberChance([205 / 293], [rows / 293 for rows in range(190, 230, 3)])
    assert chance.grain == 1 / 293
    assert chance(214 / 293, 1e-12, 0.03) == chance(214 / 293, 0.001, 0.03)


@pytest.mark.parametrize("numbers", [[], CLUSTER])
def test_one_round_value_does_not_make_the_others_coarse(numbers):
    assert NumberChance([0.25], numbers).grain == 0


def test_runs_that_differ_only_by_noise_count_once():
    assert NumberChance([0.4], [0.5 + n * 1e-13 for n in range(9)])(0.5, 0.001, 0.1) == NumberChance([0.4], [0.5])(
        0.5, 0.001, 0.1
    )


def test_an_option_that_many_mistakes_lead_to_is_no_surprise():
    chance = LabelChance(["b"] * 30 + ["c"])
    assert chance("b", 0.25) > 0.7
    assert chance("c", 0.25) == chance("d", 0.25) < 0.1
