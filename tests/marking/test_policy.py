import pytest

HEADER = "student,submitted,mean,spread,stiffest\n"
THREE, TWO, ONE = "12.875,4.219,steel", "12.875,4.219,brass", "1,1,steel"
DUE = "due: 2026-03-01T23:59:00+01:00\n"


def grade(desk, *rows, options=()):
    return desk.grade(desk.write("class.csv", HEADER + "\n".join(rows)), *options)


@pytest.mark.parametrize(
    ("policy", "score", "note"),
    [
        ("", 2, "the last on time counts"),
        ("keep: first\n", 1, "the first on time counts"),
        ("keep: best\n", 3, "the best on time counts"),
        ("attempts: 2\n", 3, "the last of the 2 allowed counts"),
    ],
)
def test_repeat_submissions(springs, policy, score, note):
    springs.append("bank.yaml", DUE + policy)
    rows = [
        f"a,2026-03-01 23:59,{TWO}",
        "a,2026-03-02 00:00,0,0,brass",
        f"a,2026-03-01 10:00,{ONE}",
        f"a,2026-03-01 11:00,{THREE}",
    ]
    result = grade(springs, *rows)["a"]
    assert (result["score"], result["notes"]) == (score, [f"Of 4 submissions, {note}."])
    assert "submitted more than once" in springs.output


def test_sheets_that_nothing_puts_in_order_are_held(springs):
    for name, mean in (("a", "1"), ("b", "12.875")):
        springs.write(f"in/{name}.yaml", f"student: s\nanswers: {{mean: {mean}}}")
    assert "no times to order them by" in springs.grade("in")["s"]["held"][0]


def test_late_penalties_and_extensions_are_worked_out_on_each_run(springs):
    springs.append("bank.yaml", DUE + "late: {per_day: 0.1, until: 2026-03-10T00:00:00Z}\n")
    rows = [
        f"a,2026-03-01T22:59:00Z,{THREE}",
        f"b,2026-03-01T22:59:01Z,{THREE}",
        f"c,2026-03-04 12:00,{THREE}",
        f"d,2026-04-01,{THREE}",
    ]
    results = grade(springs, *rows)
    assert [results[each]["score"] for each in "abc"] == [3, 2.7, 2.1]
    assert [each for each in results if "held" in results[each]] == ["d"]
    springs.write("bank.decisions.yaml", "extensions: {c: 2026-03-04T00:00:00Z, d: 2026-04-02T00:00:00Z}")
    results = grade(springs, *rows)
    assert [(results[each]["score"], "held" in results[each]) for each in "cd"] == [(2.7, False), (3, False)]


@pytest.mark.parametrize(
    ("due", "decisions"),
    [("due: 2999-01-01T00:00:00Z\n", ""), (DUE, "extensions: {someone: 2999-01-01T00:00:00Z}")],
)
def test_until_the_last_deadline_everything_is_a_receipt(springs, due, decisions):
    springs.append("bank.yaml", due)
    springs.write("bank.decisions.yaml", decisions)
    grade(springs, "a,,-12.875,4.871,brass")
    for shown in (springs.output, springs.read("out/reports/a.html").partition("<body>")[2]):
        assert "4.871" in shown
        secrets = ("4.219", "steel", "Sample spread", "opposite sign", "squared deviation", "Wrong", "✗", "/ 3")
        assert [secret for secret in secrets if secret in shown] == []


def test_a_roster(springs):
    springs.write(
        "roster.csv",
        """
        Student,ID,SIS User ID,SIS Login ID,Section,Homework 1 (4021)
            Points Possible,,,,,10.00
        "Sample, Ada",812,007,ada@example.edu,A,
        "Sample, Bo",813,008,bo@example.edu,A,
        "Sample, Cy",814,009,cy@example.edu,A,
        """,
    )
    rows = [f"7,,{THREE}", f"BO@example.edu,,{TWO}", f"stranger,,{ONE}"]
    results = grade(
        springs, *rows, options=["--roster", "roster.csv", "--gradebook", "canvas", "--gradebook", "moodle"]
    )
    assert list(results) == ["007", "008", "stranger"]
    assert '009,"Sample, Cy",,,missing' in springs.read("out/grades.csv")
    assert springs.read("out/canvas.csv").splitlines()[2:] == [
        '"Sample, Ada",812,007,ada@example.edu,,3',
        '"Sample, Bo",813,008,bo@example.edu,,2',
    ]
    assert "stranger" not in springs.read("out/moodle.csv")


def test_staff_decisions(springs):
    springs.append("bank.yaml", "  - {id: why, type: open, prompt: Why, rubric: [Hooke], points: 2}\n")
    table = springs.write(
        "class.csv",
        """
        student,mean,spread,stiffest,why
        essay,12.875,4.219,steel,Because
        garbled,twelve,4.219,steel,
        header,14.667,3.300,steel,
        bronze,12.875,4.219,bronze,
        appeal,1,1,brass,
        """,
    )
    results = springs.grade(table, "--gradebook", "moodle")
    assert [each for each in results if "held" in results[each]] == ["essay", "garbled"]
    assert "essay" not in springs.read("out/moodle.csv")
    decisions = springs.write(
        "bank.decisions.yaml",
        """
        marks:
          - {student: essay, question: why, points: 1.5, reason: Name the law.}
          - {student: appeal, points: 4, reason: Oral exam}
        accept: [{question: stiffest, answer: bronze}]
        mistakes: {header: 0.5}
        unreadable: 0
        drop:
        """,
    ).read_bytes()
    results = springs.grade(table, "--gradebook", "moodle")
    assert {s: r["score"] for s, r in results.items()} == {
        "essay": 4.5,
        "garbled": 2,
        "header": 2,
        "bronze": 3,
        "appeal": 4,
    }
    assert len(springs.read("out/moodle.csv").splitlines()) == 6
    assert "Name the law." in springs.read("out/reports/essay.html")
    assert (springs.path / "bank.decisions.yaml").read_bytes() == decisions

    springs.write("bank.decisions.yaml", "drop: [why, mean]")
    results = springs.grade(table)
    assert (results["garbled"]["score"], results["garbled"]["max_score"], "held" in results["garbled"]) == (2, 2, False)


@pytest.mark.parametrize(
    ("decisions", "words"),
    [
        ("drop: [meen]", "Did you mean 'mean'"),
        ("mistakes: {sampel: 0.5}", "Did you mean 'sample'"),
        ("unreadable: 50", "0 to 1"),
        ("marks: [{student: a, question: mean, points: 2, reason: r}]", "is worth 1"),
        ("marks: [{student: a, points: 2}]", "'reason' is missing"),
        ("accept: [{question: stiffest, answer: wood}]", "none of the options"),
        ("extensions: {a: 2026-03-04 10:00}", "needs a time zone"),
    ],
)
def test_a_faulty_decision_is_an_error(springs, decisions, words):
    springs.write("bank.decisions.yaml", decisions)
    message = springs.run("grade", "bank.yaml", springs.write("c.csv", HEADER + f"a,,{ONE}"), status=1).stderr
    assert message.startswith("Error: bank.decisions.yaml:1: ")
    assert words in message


def test_scores_add_up_exactly_and_are_rounded_once(desk):
    question = "- {{id: {}, type: table, prompt: P, columns: [a, b, c], answer: [1, 2, 3]}}\n"
    desk.write("bank.yaml", "questions:\n" + "".join(map(question.format, "xyz")))
    result = desk.grade(desk.write("class.csv", "student,x,y,z\na,1 0 0,1 0 0,1 0 0"))["a"]
    assert (result["answers"]["x"]["points"], result["score"]) == (0.33, 1)


def test_an_identical_repeat_uses_no_attempt(springs):
    springs.append("bank.yaml", "attempts: 2\n")
    assert grade(springs, f"a,,{ONE}", f"a,,{ONE}", f"a,,{THREE}")["a"]["score"] == 3


@pytest.mark.parametrize("second", ["2026-03-01 10:00", ""])
def test_sheets_with_the_same_time_or_one_without_are_held(springs, second):
    assert "held" in grade(springs, f"a,2026-03-01 10:00,{THREE}", f"a,{second},{ONE}")["a"]


def test_a_receipt_does_not_tell_which_submission_is_best(springs):
    springs.append("bank.yaml", "due: 2999-01-01T00:00:00Z\nkeep: best\n")
    assert grade(springs, "a,,,,brass", "a,,,,steel", "a,,,,bronze")["a"]["score"] == 1
    assert "steel" not in springs.read("out/reports/a.html") + springs.output


@pytest.mark.parametrize("roster", [[], ["--roster", "roster.csv"]])
def test_a_mistyped_id_never_replaces_a_classmates_grade(springs, roster):
    springs.write("roster.csv", "student,email\n2,two@example.edu\n3,three@example.edu")
    rows = f"student,email,mean,spread,stiffest\n2,two@example.edu,{THREE}\n2,three@example.edu,{ONE}"
    results = springs.grade(springs.write("class.csv", rows), *roster)
    assert sorted(each["score"] for each in results.values()) == [1, 3]
    assert results["2 (three@example.edu)"]["held"]
    springs.write("bank.decisions.yaml", "ids: {2 (three@example.edu): 3, 2 (two@example.edu): 2}")
    results = springs.grade("class.csv", *roster)
    assert {student: (each["score"], "held" in each) for student, each in results.items()} == {
        "2": (3, False),
        "3": (1, False),
    }


def test_namesakes_in_one_table_are_settled_row_by_row(springs):
    table = springs.write("class.csv", f"name,mean,spread,stiffest\nSam Sample,{THREE}\nSam Sample,{ONE}")
    springs.write("bank.decisions.yaml", "ids: {Sam Sample: s1}")
    assert list(springs.grade(table)) == ["Sam Sample (row 2)", "Sam Sample (row 3)"]
    springs.write("bank.decisions.yaml", "ids: {Sam Sample (row 2): s1, Sam Sample (row 3): s2}")
    assert [(student, each["score"]) for student, each in springs.grade(table).items()] == [("s1", 3), ("s2", 1)]


def test_work_on_paper_can_be_given_a_score(springs):
    springs.write("roster.csv", "student\na\nb")
    springs.write("bank.decisions.yaml", "marks: [{student: b, points: 2.5, reason: On paper}]")
    grade(springs, f"a,,{ONE}", options=["--roster", "roster.csv", "--gradebook", "moodle"])
    assert springs.read("out/moodle.csv").splitlines()[1:] == [",a,1", ",b,2.5"]


def test_a_mark_outlasts_spacing_and_says_when_it_lapses(springs):
    springs.write("bank.decisions.yaml", "marks: [{student: a, question: mean, points: 1, reason: r, answer: ' 4'}]")
    assert grade(springs, "a,,4,,")["a"]["score"] == 1
    assert "lapsed" in grade(springs, "a,,5,,")["a"]["notes"][0]


@pytest.mark.parametrize(
    ("roster", "first_is_final"), [("", False), ("student\ns1", False), ("student,name\ns1,Sam Sample", True)]
)
def test_two_names_under_one_id_are_not_one_student(springs, roster, first_is_final):
    table = springs.write(
        "class.csv", f"student,name,mean,spread,stiffest\ns1,Sam Sample,{THREE}\ns1,Ann Example,{ONE}"
    )
    results = springs.grade(table, *["--roster", springs.write("roster.csv", roster)] * bool(roster))
    assert sorted((each["score"], "held" not in each) for each in results.values()) == [(1, False), (3, first_is_final)]


def test_a_canvas_id_is_not_taken_for_a_classmates_roster_id(springs):
    springs.write("in/samplesam_812_55001_a.yaml", "answers: {mean: 12.875}")
    springs.write("roster.csv", "student,name\n812,Ann Example\n555,Sam Sample")
    (result,) = springs.grade("in", "--roster", "roster.csv").values()
    assert "could be 812 or 555" in result["held"][0]


def test_rows_keep_their_order_however_the_id_is_spelt(springs):
    springs.write("roster.csv", "student\ns1")
    results = grade(springs, f"s1,,{ONE}", f"S1,,{TWO}", f"s1,,{THREE}", options=["--roster", "roster.csv"])
    assert results["s1"]["score"] == 3


@pytest.mark.parametrize(
    ("policy", "rows", "held"),
    [
        ("", [("09:00", THREE), ("10:00", THREE), ("10:00", ONE)], True),
        ("", [("09:00", THREE), ("09:00", ONE), ("10:00", TWO)], False),
        ("attempts: 1\n", [("09:00", THREE), ("09:00", ONE)], True),
    ],
)
def test_equal_times_give_the_same_result_in_any_order(springs, policy, rows, held):
    springs.append("bank.yaml", policy)
    lines = [f"a,2026-03-01 {time},{answers}" for time, answers in rows]
    forwards = grade(springs, *lines)
    assert (forwards, "held" in forwards["a"]) == (grade(springs, *reversed(lines)), held)
