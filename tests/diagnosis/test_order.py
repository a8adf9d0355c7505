from grader.diagnosis.order import places_in_script

SCRIPT = """
def late(): return second
first = 1
scores = {}
print(score(first))
second = 2
for n in range(3):
    scores[n] = second
print(score(first))
"""


def test_an_answer_stands_where_the_last_of_its_names_is_set():
    assert places_in_script(SCRIPT, ["scores[0]", "first", " first + second"]) == [5, 1, 4]


def test_a_value_that_was_seen_stands_where_it_was_seen():
    seen = 'seen("score(first)")'
    assert places_in_script(SCRIPT, [f"{seen}[1]", f"{seen}[0]", f"{seen}[-1]"]) == [6, 3, 6]
