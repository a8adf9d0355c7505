"""A bank's id, its decisions and its variants hold together when files are renamed."""

import pytest

from grader import Assignment

VARIED = "reference: ../ref.py\nvary: {n: {from: 1, to: 5}}\nquestions: [{id: x, type: number, prompt: X, value: n}]\n"
PLAIN = "questions: [{id: x, type: number, prompt: X, answer: 2}]\n"
REGRADE = "marks: [{student: a, points: 1, reason: Regrade}]"


def rename(desk, old, new):
    (desk.path / "questions" / old).rename(desk.path / "questions" / new)


@pytest.mark.parametrize("name_is_reused", [False, True])
def test_a_renamed_bank_deals_no_new_variants(desk, name_is_reused):
    desk.write("ref.py", "n = 1")
    dealt = Assignment(desk.write("questions/hw.yaml", VARIED)).variant
    table = desk.write("class.csv", "student,x\n" + "".join(f"s{n},{dealt(f's{n}')['n']}\n" for n in range(20)))
    desk.run("grade", "questions/hw.yaml", table)
    rename(desk, "hw.yaml", "hw1.yaml")
    if name_is_reused:
        desk.run("grade", desk.write("questions/hw.yaml", VARIED.replace("prompt: X", "prompt: Y")), table)
    for command in (["grade", "questions/hw1.yaml", table], ["render", "questions/hw1.yaml", "--out", "site"]):
        assert "add the line 'id: hw'" in desk.run(*command, status=1).stderr
    desk.append("questions/hw1.yaml", "id: hw\n")
    assert {each["score"] for each in desk.grade(table, bank="questions/hw1.yaml").values()} == {1}


@pytest.mark.parametrize(("own_id", "words"), [("", "add the line 'id: hw'"), ("id: first\n", "hw1.decisions.yaml")])
def test_a_renamed_bank_leaves_no_decisions_behind(desk, own_id, words):
    desk.write("questions/hw.yaml", PLAIN + own_id)
    desk.write("questions/hw.decisions.yaml", REGRADE)
    table = desk.write("class.csv", "student,x\na,0")
    desk.run("grade", "questions/hw.yaml", table)
    rename(desk, "hw.yaml", "hw1.yaml")
    assert words in desk.run("grade", "questions/hw1.yaml", table, status=1).stderr
    if own_id:
        rename(desk, "hw.decisions.yaml", "hw1.decisions.yaml")
    else:
        desk.append("questions/hw1.yaml", "id: hw\n")
    assert desk.grade(table, bank="questions/hw1.yaml")["a"]["score"] == 1


def test_a_copy_or_another_bank_is_not_taken_for_a_rename(desk):
    desk.write("ref.py", "n = 1")
    table = desk.write("class.csv", "student,x\na,0")
    desk.run("grade", desk.write("questions/hw.yaml", VARIED), table)
    desk.run("grade", desk.write("questions/copy.yaml", VARIED), table)
    (desk.path / "questions/hw.yaml").unlink()
    desk.run("grade", desk.write("questions/new.yaml", VARIED.replace("prompt: X", "prompt: Y")), table)


@pytest.mark.parametrize("bank", ["hw.yaml", "hw.yml"])
@pytest.mark.parametrize("decisions", ["hw.decisions.yaml", "hw.decisions.yml"])
def test_decisions_are_read_under_either_ending(desk, bank, decisions):
    desk.write(decisions, REGRADE)
    assert desk.grade(desk.write("class.csv", "student,x\na,0"), bank=desk.write(bank, PLAIN))["a"]["score"] == 1


def test_two_decisions_files_are_an_error_and_a_stray_one_is_pointed_out(desk):
    arguments = ("grade", desk.write("hw.yaml", PLAIN), desk.write("class.csv", "student,x\na,0"))
    desk.write("homework.decisions.yaml", REGRADE)
    assert "homework.decisions.yaml is named after no bank" in desk.run(*arguments).stderr
    for name in ("hw.decisions.yaml", "hw.decisions.yml"):
        desk.write(name, REGRADE)
    assert "Merge the two" in desk.run(*arguments, status=1).stderr


@pytest.mark.parametrize("typed", ["login", "email", "id"])
def test_the_variant_of_a_students_other_id_is_held(desk, typed):
    desk.write("ref.py", "n = 1")
    dealt = Assignment(desk.write("questions/hw.yaml", VARIED)).variant
    people = [{"id": f"{n:03}", "login": f"user{n}", "email": f"user{n}@example.edu"} for n in range(60)]
    other, own, wrong = [each for each in people if len({dealt(text)["n"] for text in each.values()}) == 3][:3]
    roster = desk.write("roster.csv", "student,login,email\n" + "\n".join(",".join(each.values()) for each in people))
    answers = [
        (other, dealt(other["login" if typed == "id" else typed])["n"]),
        (own, dealt(own["id"])["n"]),
        (wrong, 9),
    ]
    table = desk.write("class.csv", "student,x\n" + "".join(f"{person[typed]},{n}\n" for person, n in answers))
    results = desk.grade(table, "--roster", roster, bank="questions/hw.yaml")
    assert [(each["score"], "held" in each) for each in results.values()] == [(0, True), (1, False), (0, False)]
    desk.write("course.yaml", "roster: roster.csv")
    assert desk.key("--student", own[typed], bank="questions/hw.yaml") == {"x": dealt(own["id"])["n"]}
