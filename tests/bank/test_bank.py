import json

import jsonschema
import pytest
import yaml
from support.paths import ROOT

from grader import load_bank
from grader.bank.schema import SCHEMAS, json_schema

NUMBER = "questions:\n  - id: q\n    type: number\n    prompt: P\n"
CHOICE = "questions:\n  - id: q\n    type: choice\n    prompt: P\n"
COMPUTED = "reference: ref.py\n" + NUMBER


def test_text_stays_as_typed_and_zero_is_a_value(desk):
    desk.write(
        "bank.yaml",
        """
        questions:
          - {id: q, type: choice, prompt: 1e-3, options: [Yes, No, 1e-3, 0.060, null, 007], answer: No}
          - {id: zero, type: number, prompt: P, answer: 0, points: 0}
        """,
    )
    choice, zero = load_bank("bank.yaml").questions
    assert (choice.prompt, choice.options) == ("1e-3", ["Yes", "No", "1e-3", "0.060", "null", "007"])
    assert zero.points == 0
    assert desk.key() == {"q": "No", "zero": 0}


@pytest.mark.parametrize(
    ("bank", "line", "words"),
    [
        ("titel: T\n" + NUMBER + "    answer: 1", 1, "Did you mean 'title'"),
        (NUMBER + "    answer: 1\n    decimal: 3", 6, "Did you mean 'decimals'"),
        (NUMBER + "    answer: 1\n    answer: 2", 6, "repeated from line 5"),
        (NUMBER + "    answer: 0.5", 5, "needs a tolerance"),
        (NUMBER + "    answer: 1\n    decimals: 2\n    abs: 1", 7, "Keep one"),
        (NUMBER + "    answer: 1\n    decimals: two", 6, "a whole number, not 'two'"),
        (NUMBER + "    answer: 1\n    abs: nan", 6, "should be a number"),
        (NUMBER + "    answer: 1\n    points: -1", 6, "0 or more"),
        (NUMBER + "    answer: many", 5, "finite number"),
        (NUMBER, 2, "Add 'value:'"),
        (NUMBER + "    value: x", 5, "Add 'reference:'"),
        (NUMBER.replace("number", "numeric"), 3, "Did you mean 'number'"),
        ("questions:\n  - {id: q, prompt: P}", 2, "'type' is missing"),
        ("questions:\n  - {id: q, type: text, answer: a}", 2, "'prompt' is missing"),
        (NUMBER + "    answer: 1\n  - {id: q, type: text, prompt: P, answer: a}", 6, "taken, on line 2"),
        (CHOICE + "    options: [a, b]\n    answer: c", 6, "none of the options (a, b)"),
        (CHOICE + "    options: [a, b]", 5, "No option is right"),
        (CHOICE + "    options:\n      - a\n      - {text: b, corect: true}", 7, "Did you mean 'correct'"),
        (CHOICE.replace("choice", "multiple") + "    options: [a, b]\n    answer: [a, b]", 5, "some wrong"),
        (NUMBER.replace("P\n", "Note: this\n"), 4, "put quotes around"),
        (NUMBER.replace("P\n", '"![x](gone.png)"\n') + "    answer: 1", 2, "'gone.png' is not a file"),
        (NUMBER.replace("P\n", '"![x](figure:roc)"\n') + "    answer: 1", 2, "gives answers away"),
        ("due: 2027-03-01 23:59\n" + NUMBER + "    answer: 1", 1, "needs a time zone"),
        ("files: [gone.csv]\n" + NUMBER + "    answer: 1", 1, "neither a file nor a name"),
        ("title: T", 1, "'questions' is missing"),
        ("", 1, "should be a mapping"),
        ("reference: gone.py\n" + NUMBER + "    value: x", 1, "Cannot read gone.py"),
        (COMPUTED + "    value: x", 6, "needs a tolerance"),
        (COMPUTED + "    value: xx\n    decimals: 1", 6, "NameError"),
        (COMPUTED + "    value: x +\n    decimals: 1", 6, "SyntaxError"),
        (COMPUTED + "    value: float('nan')\n    decimals: 1", 6, "is nan"),
        (COMPUTED + "    value: print\n    decimals: 1", 6, "An answer is a number"),
        (COMPUTED + "    value: seen('x * 2')[0]\n    decimals: 1", 6, "no expression 'x * 2'"),
        ("reference: ref.py\n" + CHOICE + "    options: [0.1, 0.9]\n    value: x", 7, "closest: true"),
        ("data: {y: ref.py}\n" + COMPUTED + "    value: 1", 1, "does not assign 'y'"),
        ("data: {x: gone.csv}\n" + COMPUTED + "    value: 1", 1, "does not exist"),
        ("data: {x: {url: 'http://127.0.0.1/x'}}\n" + COMPUTED + "    value: 1", 1, "needs its checksum"),
        ("mistakes:\n  - id: m\n    replace: x=0.5\n    with: ''\n" + COMPUTED + "    value: 1", 3, "x = 0.5"),
        ("mistakes:\n  - {id: m, replace: x}\n" + COMPUTED + "    value: 1", 2, "both 'replace:' and 'with:'"),
        ("vary: {x: [1, 1]}\n" + COMPUTED + "    value: 1", 1, "listed twice"),
        ("vary: {x: {from: 1, to: 99999999999}}\n" + COMPUTED + "    value: 1", 1, "over 10,000 variants"),
    ],
)
def test_a_fault_gives_one_message_with_its_line_and_fix(desk, bank, line, words):
    desk.write("ref.py", "x = 0.5")
    desk.write("bank.yaml", bank)
    for command in ("key", "check"):
        message = desk.run(command, "bank.yaml", status=1).stderr
        assert message.startswith(f"Error: bank.yaml:{line}: ")
        assert words in message
        assert message.count("\n") == 1


def test_a_fault_in_the_mistakes_file_names_that_file(desk):
    desk.write("ref.py", "x = 1")
    desk.write("m.yaml", "- id: m\n  replace: x\n  with: y\n  comon: true")
    desk.write("bank.yaml", "mistakes: m.yaml\n" + COMPUTED + "    value: x")
    assert "m.yaml:4: Unknown key 'comon'" in desk.run("key", "bank.yaml", status=1).stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_bank_saved_on_windows(desk, encoding):
    desk.write(
        "bank.yaml", (CHOICE + "    options: [Müller, Groß]\n    answer: Groß").replace("\n", "\r\n").encode(encoding)
    )
    assert desk.key() == {"q": "Groß"}


@pytest.mark.parametrize("name", SCHEMAS)
def test_the_published_schemas_are_current(name):
    assert json.loads((ROOT / "schemas" / f"{name}.json").read_text()) == json_schema(name)


def test_an_editor_accepts_our_files_and_refuses_a_misspelt_key():
    for name, pattern in (("bank", "questions/*.yaml"), ("mistakes", "reference/*.mistakes.yaml")):
        for path in ROOT.glob(pattern):
            jsonschema.validate(yaml.safe_load(path.read_text()), json_schema(name))
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(NUMBER + "    decimal: 3"), json_schema("bank"))
