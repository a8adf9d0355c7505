import io
import zipfile
from datetime import datetime

import openpyxl
import pytest

from grader import Assignment

RIGHT = "student: {}\nanswers: {{mean: 12.875, spread: 4.219, stiffest: steel}}\n"
CLEAN = "student,mean,spread,stiffest\n007,12.875,4.219,steel\nMüller,12.875,4.871,steel\n"
PROMPTS = ["What is the mean stretch?", "What is the spread of the stretches?", "Which is stiffest?"]


def scores(results):
    return {student: result["score"] for student, result in results.items()}


def workbook(*tabs):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for rows in tabs:
        tab = book.create_sheet()
        for row in rows:
            tab.append(row)
    book.save(buffer)
    return buffer.getvalue()


def archive(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in files.items():
            file.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        f"```csv\n{CLEAN}```\n".encode(),
        f"{CLEAN}Total,25.75,9.09,\n".encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        ("sep=;\n" + CLEAN.replace(",", ";").replace(".", ",")).encode(),
        ("Springs, week 3\n\n,,,\n" + CLEAN.replace("\nM", "\n\n,,,\nM")).encode(),
        CLEAN.replace("student,mean,spread,stiffest", " Student ID ,MEAN, Spread ,Stiffest").encode(),
        CLEAN.replace("mean,spread,stiffest", ",".join(f"{n}. {p}" for n, p in enumerate(PROMPTS, 1))).encode(),
        CLEAN.replace("007", '="007"').replace("steel\n", "steel,\n").encode(),
        workbook([["Notes"]], [[], ["Springs"], *[line.split(",") for line in CLEAN.splitlines()]]),
        workbook(
            [
                ["student", "stiffest", "spread", "mean"],
                ["007", "steel", 4.219, 12.875],
                ["Müller", "steel", 4.871, 12.875],
            ]
        ),
    ],
    ids=lambda _: "",
)
def test_a_table_gives_the_same_however_it_was_saved(springs, content):
    assert scores(springs.grade(springs.write("class.csv", content))) == {"007": 3, "Müller": 2}


def test_another_encoding_can_be_named(springs):
    table = springs.write("class.csv", CLEAN.replace("Müller", "Иванов").encode("cp1251"))
    assert scores(springs.grade(table, "--encoding", "cp1251")) == {"007": 3, "Иванов": 2}


def test_google_forms(springs):
    springs.append("bank.yaml", "due: 2026-10-17T22:30:00+00:00\n")
    header = [
        "Timestamp",
        "Username",
        "Total score",
        *(p + suffix for p in PROMPTS for suffix in ("", " [Score]", " [Feedback]")),
    ]
    answers = ["0.00 / 3", "12.875", "-- / 1", "", "4.219", "-- / 1", "", "steel", "-- / 1", ""]
    rows = [
        header,
        ["2026/10/17 6:05:09 PM EST", "a@example.edu", *answers],
        ["2026/10/17 9:05:09 PM GMT-2", "b@example.edu", *answers],
    ]
    results = springs.grade(springs.write("form.csv", "\n".join(",".join(f'"{c}"' for c in row) for row in rows)))
    assert scores(results) == {"a@example.edu": 3, "b@example.edu": 3}
    # In October New York is four hours behind, whatever the export calls it.
    assert ["held" in result for result in results.values()] == [False, True]
    assert "What is the mean stretch? → mean" in springs.output


def test_microsoft_forms(springs):
    header = ["ID", "Start time", "Completion time", "Email", "Name", "Total points", "Quiz feedback"]
    header += [prefix + p for p in PROMPTS for prefix in ("", "Points - ", "Feedback - ")]
    time, answers = datetime(2026, 7, 27, 19, 6), [12.875, 0, None, "4.219", 0, None, "steel", 0, None]
    rows = [
        header,
        [1, time, time, "a@example.edu", "Sample A", 0, None, *answers],
        [2, time, time, "anonymous", None, 0, None, *answers],
    ]
    assert scores(springs.grade(springs.write("form.xlsx", workbook(rows)), status=1)) == {"a@example.edu": 3}
    assert "row 3: It has answers, but does not say whose" in springs.output


@pytest.mark.parametrize(
    "fixed",
    [
        "name,id,sis_id,section,section_id,section_sis_id,submitted,attempt",
        "Name,ID,SIS-Kennung,Abschnitt,Abschnitts-ID,Abschnitts-SIS-ID,eingereicht,Versuch",
    ],
)
def test_canvas_student_analysis(springs, fixed):
    questions = ",".join(f'"{501 + n}: {p.replace(" the ", chr(10) + "the ")}",1.0' for n, p in enumerate(PROMPTS))
    rows = [
        f"{fixed},{questions},n correct,n incorrect,score",
        'Sample A,812,s1,"A, B",1,,2026-03-02 18:05:09 UTC,2,12.875,1.0,4.219,1.0,steel,1.0,3,0,3',
        'Sample A,812,s1,"A, B",1,,2026-03-01 18:05:09 UTC,1,1,0.0,1,0.0,brass,0.0,0,3,0',
        "Sample A,813,,A,1,,2026-03-01 18:05:09 UTC,1,,,4.219,1.0,steel,1.0,2,0,2",
    ]
    assert scores(springs.grade(springs.write("quiz.csv", "\n".join(rows)), "--gradebook", "canvas")) == {
        "s1": 3,
        "813": 2,
    }
    assert springs.read("out/canvas.csv").splitlines() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Springs",
        "    Points Possible,,,,,3",
        "Sample A,813,,,,2",
        "Sample A,812,s1,,,3",
    ]


def test_moodle_responses(springs):
    table = """
        \ufeffLast name,First name,Email address,Status,Started,Completed,Grade/10.00,Response 1,Response 2,Response 3
        A,Sample,a@example.edu,Finished,2 March 2026  6:00 PM,2 March 2026  6:05 PM,Not yet graded,12.875,-,steel
        A,Sample,a@example.edu,In progress,3 March 2026  6:00 PM,-,-,-,-,-
        Overall average,,,,,,5.00,,,
        """
    results = springs.grade(springs.write("responses.csv", table), "--gradebook", "moodle")
    assert results["a@example.edu"]["answers"]["spread"]["status"] == "blank"
    assert springs.read("out/moodle.csv") == "Email address,ID number,Springs\na@example.edu,a@example.edu,2\n"
    assert "'In progress'" in springs.output


def test_moodle_question_texts_outrank_their_order(springs):
    header = "Surname,First name,Email address," + ",".join(
        f"Question {n},Response {n},Right answer {n}" for n in (1, 2, 3)
    )
    row = f"A,Sample,a@example.edu,{PROMPTS[2]}: steel; brass,steel,x,{PROMPTS[0]},12.875,x,{PROMPTS[1]},4.219,x"
    assert scores(springs.grade(springs.write("responses.csv", f"{header}\n{row}"))) == {"a@example.edu": 3}


def test_the_canvas_bulk_download_says_whose_a_file_is(springs):
    springs.append("bank.yaml", "due: 2020-01-01T00:00:00Z\n")
    files = {
        "samplea_812_55001_answers.yaml": RIGHT.format("813"),
        "samplea_812_55002_work.ipynb": "{}",
        "sampleb_LATE_813_55003_answers-1.yaml": RIGHT.format("x"),
        "samplec_814_text.html": "<p>see attached</p>",
        "__MACOSX/._samplea_812_55001_answers.yaml": "\0",
    }
    results = springs.grade(springs.write("submissions.zip", archive(files)), status=1)
    assert {student: "held" in result for student, result in results.items()} == {"812": False, "813": True}
    assert "\n814,,,,failed," in springs.read("out/grades.csv")


def test_the_moodle_bulk_download_keeps_namesakes_apart(springs):
    files = {
        "Sam Sample_11_assignsubmission_file/answers.yaml": RIGHT.format("x"),
        "Sam Sample_12_assignsubmission_file_answers.json": '{"answers": {"mean": 12.875}}',
        "Uno Sample_13_assignsubmission_file_/answers.csv": "mean,spread,stiffest\n12.875,4.219,brass",
    }
    springs.write("roster.csv", 'student,name\ns1,Sam Sample\ns2,"Sample, Sam"\ns3,"Sample, Uno"')
    bulk = springs.write("bulk.zip", archive(files))
    results = springs.grade(bulk, "--roster", "roster.csv")
    assert scores(results) == {"Sam Sample (11)": 3, "Sam Sample (12)": 1, "s3": 2}
    assert "could be s1 or s2" in results["Sam Sample (11)"]["held"][0]
    springs.write("bank.decisions.yaml", "ids: {Sam Sample (11): s2, Sam Sample (12): s1}")
    assert scores(springs.grade(bulk, "--roster", "roster.csv")) == {"s1": 1, "s2": 3, "s3": 2}


@pytest.mark.parametrize(
    ("header", "words"),
    [
        ("student,mean,spred,stiffest", "No column answers spread"),
        ("student,mean,spread,stiffest,Spread", "both answer 'spread'"),
        ("who,mean,spread,stiffest", "No column says who"),
    ],
)
def test_doubtful_columns_are_an_error_and_never_zeros(springs, header, words):
    table = springs.write("class.csv", f"{header}\na,1,2,steel")
    assert words in springs.run("grade", "bank.yaml", table, "--out", "out", status=1).stderr
    assert not (springs.path / "out").exists()


def test_a_column_that_fits_two_questions_needs_a_mapping(springs):
    springs.edit("bank.yaml", PROMPTS[1], PROMPTS[0])
    table = springs.write("class.csv", f"who,{PROMPTS[0]},B,stiffest\na,12.875,4.219,steel")
    assert "could be 'mean' or 'spread'" in springs.run("grade", "bank.yaml", table, status=1).stderr
    springs.edit("bank.yaml", "    value: spread\n", "    value: spread\n    column: B\n")
    assert scores(springs.grade(table, "--column", "student=who")) == {"a": 3}


def test_a_table_question_in_columns_or_in_one_cell(desk):
    desk.write(
        "bank.yaml",
        "questions: [{id: m, type: table, prompt: P, rows: [a, b], columns: [x, y], answer: [[1, 2], [3, 4]]}]",
    )
    table = desk.write("class.csv", "student,m.b.y,m.a.x,m.a.y,m.b.x,m\np,4,1,2,9,\nq,,,,,[[1 2] [3 4]]")
    assert scores(desk.grade(table)) == {"p": 0.75, "q": 1}


def test_an_unquoted_decimal_comma_is_refused_and_not_shifted(springs):
    table = springs.write("class.csv", CLEAN + "shifted,12,875,4.219,\n")
    assert scores(springs.grade(table, status=1)) == {"007": 3, "Müller": 2}
    assert "row 4: It has more cells than the header" in springs.output


def test_dates_that_could_be_either_way_round(springs):
    table = springs.write("class.csv", "student,submitted,mean,spread,stiffest\na,3/2/2026 10:00,1,1,steel")
    assert scores(springs.grade(table)) == {"a": 1}
    springs.append("bank.yaml", "due: 2026-02-20T00:00:00Z\n")
    assert "--day-first or --month-first" in springs.run("grade", "bank.yaml", table, status=1).stderr
    assert "held" not in springs.grade(table, "--day-first")["a"]
    assert "held" in springs.grade(table, "--month-first")["a"]


def test_sheets_keep_what_was_typed(springs):
    springs.write("in/a.yaml", "Student: 007\nAnswers:\n\tMean: 12.8750\n\tspread: null\n\tstiffest: No\n")
    springs.write(
        "in/b.json", '{"student": 8, "answers": {"mean": 12.8750, "spread": {"a": 1}, "stiffest": "\\ud800"}}'
    )
    springs.write("in/c.yaml.txt", RIGHT.format("c"))
    sheets = Assignment("bank.yaml").read("in").sheets
    assert [sheet.student for sheet in sheets] == ["007", "8", "c"]
    assert sheets[0].answers == {"mean": "12.8750", "spread": "", "stiffest": "No"}
    assert [each["status"] for each in springs.grade("in")["8"]["answers"].values()] == ["correct", *["unreadable"] * 2]


def test_a_misspelt_question_holds_the_sheet(springs):
    result = springs.grade(springs.write("a.yaml", RIGHT.format("a").replace("spread", "spraed")))["a"]
    assert "Did you mean 'spread'" in result["notes"][0]
    assert result["held"]


BOMB = "a: &a [x, x]\n" + "".join(f"{chr(98 + n)}: &{chr(98 + n)} [{f'*{chr(97 + n)}, ' * 9}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("bad.yaml", "answers: [", "not valid YAML"),
        ("bad.yaml", "", "A sheet has"),
        ("bad.yaml", b"\x89PNG\r\n\x1a\n\0\0\x81\x8d", "not"),
        ("bad.yaml", "student: b\nanswers: {mean: 1, mean: 2}", "repeated"),
        ("bad.yaml", "student: b\nbank: other\nanswers: {mean: 1}", "is for 'other'"),
        ("bad.yaml", BOMB, "aliases expanded"),
        ("bad.yaml", "[" * 50 + "]" * 50, "nested more than"),
        ("bad.yaml", "[" * 100_000, "nest"),
        ("bad.json", "[" * 100_000, "nested too deeply"),
        ("bad.json", b" " * 1_000_001 + b"{}", "over the limit"),
        ("bad.csv", 'student,mean,spread,stiffest\nb,"1,2,steel\nc,1,2,steel', "quotation mark"),
        ("bad.csv", "", "empty"),
        ("bad.xlsx", b"PK\3\4 broken", "cannot be opened"),
        ("bad.zip", b"not a zip", "cannot be opened"),
        ("bad.docx", "words", "are read from"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 25 else "",
)
def test_a_bad_file_is_listed_and_stops_nothing(springs, name, content, words):
    springs.write("in/good.yaml", RIGHT.format("a"))
    springs.write(f"in/{name}", content)
    assert scores(springs.grade("in", status=1)) == {"a": 3}
    assert words in next(line for line in springs.output.splitlines() if name in line)


def test_a_zip_or_a_workbook_that_would_fill_memory_is_refused(springs):
    content = bytearray(archive({f"{n}.yaml": "x" for n in range(2)}))
    for start in (index for index in range(len(content)) if content[index : index + 4] == b"PK\1\2"):
        content[start + 24 : start + 28] = (2 * 10**9).to_bytes(4, "little")
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["XFD1000000"] = "student", "stray"
    book.save(buffer)
    batch = Assignment("bank.yaml").read(
        springs.write("a.zip", bytes(content)), springs.write("b.xlsx", buffer.getvalue())
    )
    assert "over the limit of 2,000 MB" in batch.failures[0].reason
    assert "20,000,000 cells" in batch.failures[1].reason


def test_utf8_is_never_taken_for_another_encoding(springs):
    sheet = '{"student": "José", "answers": {"stiffest": "\\u001b[31mZürich\\u001b[0m"}}'
    assert list(springs.grade(springs.write("a.json", sheet))) == ["José"]


def test_a_pasted_sheet(springs):
    sheet = "```yaml\nstudent:\xa0a\nanswers:\n\xa0\xa0mean:\xa012.875\n\tspread: 4.219\n```\n"
    assert scores(springs.grade(springs.write("a.yaml", sheet))) == {"a": 2}


def test_a_spreadsheets_error_is_not_a_blank(springs):
    table = springs.write("a.xlsx", workbook([["student", "mean", "spread", "stiffest"], ["a", "#NAME?", 1, "steel"]]))
    assert springs.grade(table)["a"]["answers"]["mean"] | {"problem": ""} == {
        "text": "#NAME?",
        "status": "unreadable",
        "points": 0,
        "problem": "",
    }


def test_a_point_that_may_group_thousands_waits_for_staff(desk):
    desk.write("bank.yaml", "questions: [{id: n, type: number, prompt: P, answer: 12500}]")
    results = desk.grade(desk.write("class.csv", "student;n\na;12.500\nb;12.600\nc;12.500,0"))
    assert [each["answers"]["n"]["status"] for each in results.values()] == ["needs_review", "wrong", "correct"]


@pytest.mark.parametrize("name", ["responses_2027_03_01.csv", "in/class_3_1_final.csv"])
def test_a_date_in_a_file_name_is_not_a_canvas_user(springs, name):
    springs.write(name, CLEAN)
    assert scores(springs.grade(name.partition("/")[0])) == {"007": 3, "Müller": 2}


def test_several_students_are_never_merged_under_an_lms_name(springs):
    batch = Assignment("bank.yaml").read(springs.write("class_12_2027_final.csv", CLEAN))
    assert (batch.sheets, "name several students" in batch.failures[0].reason) == ([], True)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Zeitstempel,E-Mail-Adresse", "{},a@example.edu"),
        ("ID,Startzeit,Fertigstellungszeit,E-Mail,Name", "1,13.01.2026 09:00:00,{},a@example.edu,Sample A"),
        ("Wann,What is your student ID?", "{},a@example.edu"),
    ],
)
def test_times_and_ids_are_found_under_other_headers(springs, header, row):
    springs.append("bank.yaml", "due: 2026-01-14T00:00:00+01:00\nlate: {per_day: 0.5}\n")
    table = f"{header},mean,spread,stiffest\n{row.format('14.01.2026 10:00:00')},12.875,4.219,steel"
    assert scores(springs.grade(springs.write("form.csv", table))) == {"a@example.edu": 1.5}


def test_a_translated_moodle_export_is_refused_and_not_misread(springs):
    header = "Nachname,E-Mail-Adresse," + ",".join(f"Frage {n},Antwort {n}" for n in (1, 2, 3))
    rows = [f"A,{name}@example.edu," + ",".join(f"{prompt},1" for prompt in PROMPTS) for name in "ab"]
    table = springs.write("antworten.csv", "\n".join([header, *rows]))
    assert "Moodle in English" in springs.run("grade", "bank.yaml", table, status=1).stderr


def test_a_reworded_title_is_offered_as_a_mapping(springs):
    table = springs.write("form.csv", CLEAN.replace("mean", "Whats the mean stretch?"))
    assert "--column 'mean=Whats the mean stretch?'" in springs.run("grade", "bank.yaml", table, status=1).stderr


@pytest.mark.parametrize(
    ("time", "outcome"),
    [
        ("2026/03/01 10:00:00 PM JST", "on time"),
        ("2026/03/01 11:29:00 PM IST", "on time"),
        ("2026/03/01 11:31:00 PM IST", "late"),
        ("2026/03/01 10:00:00 PM XYZ", "unreadable"),
        ("2026-03-01 10:00 +9900", "unreadable"),
        ("1e400", "unreadable"),
        ("0001-01-01", "unreadable"),
    ],
)
def test_time_zones(springs, time, outcome):
    springs.append("bank.yaml", "due: 2026-03-01T23:30:00+05:30\n")
    homework = Assignment("bank.yaml")
    table = springs.write("class.csv", f"student,submitted,mean,spread,stiffest\na,{time},1,1,steel")
    results = homework.grade(homework.read(table)).results
    assert ("unreadable" if not results else "late" if results[0].held else "on time") == outcome


def test_a_cell_that_shows_a_percentage_is_one(desk):
    questions = "[{id: p, type: number, prompt: P, answer: 73, unit: '%'}, "
    questions += "{id: f, type: number, prompt: F, answer: 0.5, abs: 0}]"
    desk.write("bank.yaml", f"questions: {questions}")
    book = openpyxl.Workbook()
    for row in (["student", "p", "f"], ["a", 0.73, 0.5]):
        book.active.append(row)
    book.active["B2"].number_format, book.active["C2"].number_format = "0%", "0.000 %"
    book.save("class.xlsx")
    assert scores(desk.grade("class.xlsx")) == {"a": 2}


def test_odd_variants_and_rosters_stop_nothing(springs):
    springs.write("in/a.csv", 'student,variant,mean,spread,stiffest\na,"{""x"": ""\\ud800""}",1,1,steel')
    springs.write(
        "in/b.json", '{"student": "b", "answers": {"mean": 1}, "variant": {"x": %s}}' % ("[" * 600 + "]" * 600)
    )
    assert scores(springs.grade("in", status=1)) == {"a": 1}
    roster = springs.write("roster.csv", "Who\nA,1,a@example.edu")
    assert "needs a column" in springs.run("grade", "bank.yaml", "in", "--roster", roster, status=1).stderr


def test_a_form_with_numbered_questions_is_not_taken_for_canvas(springs):
    header = "Year,Group,Tutor,Room,Day,Seat,student," + ",".join(f"{n}: {p}" for n, p in enumerate(PROMPTS, 1))
    rows = [f"2,B,T,4,Mon,9,{student},12.875,4.219,steel" for student in "ab"]
    assert scores(springs.grade(springs.write("form.csv", "\n".join([header, *rows])))) == {"a": 3, "b": 3}


def test_a_form_may_number_only_some_questions(springs):
    header = f"student,name,email,1: {PROMPTS[0]},{PROMPTS[1]},{PROMPTS[2]}"
    row = "a,Sample A,a@example.edu,12.875,4.219,steel"
    assert scores(springs.grade(springs.write("form.csv", f"{header}\n{row}"))) == {"a": 3}
