"""Banks and page actions that the quiz tests share."""

import base64

from click.testing import CliRunner
from playwright.sync_api import expect

from grader.cli import main

PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
SIX_TYPES = r"""
title: Birds & <b>bees</b>
instructions: |
  Count **carefully**, as in $\frac{a}{b}$. ![A dot](dot.png)

  ```python
  print("</script><img src=x onerror=alert(1)>")
  ```
files: [birds.csv]
questions:
  - id: bird
    type: choice
    prompt: Which is a bird?
    letters: true
    options:
      - {text: "`wren` & \"co\"", correct: true, feedback: Feathers settle it.}
      - {text: </script> bat, feedback: That one is a mammal.}
      - {text: dinosaur, credit: 0.5}
    explanation: Wrens have beaks.
  - id: insects
    type: multiple
    prompt: Which are insects?
    options: [{text: bee, correct: true}, {text: "ant, red", correct: true}, {text: spider, feedback: Count the legs.}]
  - {id: mass, type: number, prompt: How heavy?, answer: 0.73182, decimals: 3, unit: kg, explanation: Weighed twice.}
  - {id: home, type: text, prompt: Where do bees live?, answer: [Bee hive, Straße]}
  - id: census
    type: table
    prompt: Count them.
    rows: [spring, autumn]
    columns: [birds, bees]
    answer: [[91253, 80202], [70012, 60033]]
  - {id: why, type: open, prompt: Why count?, rubric: [Mentions pollination.]}
"""
RIGHT = {
    "bird": '`wren` & "co"',
    "insects": ["bee", "ant, red"],
    "mass": "0,732 kg",
    "home": "STRASSE",
    "census": [["91253", "80202"], ["70012", "60033"]],
}
WRONG = {
    "bird": "</script> bat",
    "insects": ["spider"],
    "mass": "0.731",
    "home": "nest",
    "census": [["1", "2"], ["3", "4"]],
}
VARIED = """
title: Sums
reference: sums.py
vary: {n: VALUES}
mistakes:
  - {id: short, title: Stopped one short, replace: n + 1, with: n, say: "`range` leaves {{ n }} out."}
  - {id: unlucky, title: Started at two, replace: "range(1,", with: "range(2,", say: Start at one.}
questions:
  - id: total
    type: number
    prompt: Add the numbers up to $n = {{ n }}$.
    value: total
    explanation: Pair 1 with {{ n }}.
"""


def six_types(folder, *, practice, name="birds"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "dot.png").write_bytes(PIXEL)
    (folder / "birds.csv").write_text("bird\nwren\n")
    (folder / f"{name}.yaml").write_text(f"practice: {practice}\n{SIX_TYPES}", encoding="utf-8")
    return folder / f"{name}.yaml"


def varied(folder, *, practice, values="[10, 20, 30]"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "sums.py").write_text("n = 10\ntotal = sum(range(1, n + 1))\n")
    (folder / "sums.yaml").write_text(f"practice: {practice}\n{VARIED.replace('VALUES', values)}")
    return folder / "sums.yaml"


def run(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def render(bank, out, *options):
    run("render", bank, "--out", out, *options)
    return (out / "index.html").as_uri()


def question(quiz, name):
    return quiz.locator(f"[data-question={name}]")


def button(quiz, name):
    return quiz.get_by_role("button", name=name, exact=True)


def enter(quiz, answers):
    for name, answer in answers.items():
        texts = [answer] if isinstance(answer, str) else answer
        texts = [cell for row in texts for cell in ([row] if isinstance(row, str) else row)]
        controls = question(quiz, name).locator("input, textarea")
        expect(controls.first).to_be_visible()
        for place, (kind, value) in enumerate(controls.evaluate_all("all => all.map(c => [c.type, c.value])")):
            if kind not in ("radio", "checkbox"):
                controls.nth(place).fill(texts[place])
            elif kind == "checkbox" or value in texts:
                controls.nth(place).set_checked(value in texts)


def check(quiz, name, answer):
    enter(quiz, {name: answer})
    button(question(quiz, name), "Check").click()
    return question(quiz, name).get_by_role("status")


def answer_each_type(quiz):
    for answers, verdict in ((WRONG, "✗ Wrong"), (RIGHT, "✓ Correct")):
        for name, answer in answers.items():
            expect(check(quiz, name, answer)).to_contain_text(verdict)
    enter(quiz, {"why": "For the flowers."})
    question(quiz, "why").get_by_text("Show answer and explanation").click()
    expect(quiz.get_by_text("Mentions pollination.")).to_be_visible()
    expect(quiz.get_by_text("5 of 5 points")).to_be_visible()
