"""The script reads numbers and assigns variants exactly as Python does."""

import random

from support.paths import ROOT
from support.quizzes import varied

from grader import Assignment
from grader.bank.variants import variant_name
from grader.errors import Unreadable
from grader.questions.tolerance import Tolerance
from grader.questions.typed import fold, read_number

# fmt: off
TYPED = [
    "0.732", ".732", "732.", "-0", "+5", "007", "0,732", "1,253", "1.253,5", "1,253.5", "1,234,567", "1.234.567",
    "12,34,567", "1 253", "73.2%", "73.2 \\%", "7.32e-1", "7E+3", "0e5", "0e-20", "1e400", "1e401", "1e-9", "1e-10",
    "1e15", "1e16", "10^3", "10**-3", "2×10⁻³", "2 \\times 10^{4}", "10³", "½", "1½", "3/8", "1/3", "-2/3", "1/0",
    "0/7", "100/0.01", "1/3000000000", "9999999999999.5/10", "1/8%", "−0.5", "–0.5", "０．７３２", "0。5", "٣",
    "\u200b0.7\u202c", "\ufeff1", "\x1c1\x85", "**0.732**", "`0.732`", "$0.732$", "\\(0.732\\)", "“0.732”", "≈0.732",
    "AUC = 0.732.", "größe=3", "f1 = 0.5", "x0.5=3", "np.float64(0.732)", "array([0.7])", "Decimal('1.5')", "1_0",
    "0.7 or 0.8", "0.732 ± 0.007", "nan", "inf", "0x10", "1\n", "5 kg", "5kg.", "1" * 200, "1" * 201, "😀" * 150,
    "0.7315", "0.7325", "0.73249999999999999999", "0.0075", "0.0065", "Straße", "ΟΔΟΣ", "İı", "True_Positive Rate.",
    "0.5700000000000001", "4e888888888", "0.831*10^1", "just under half", "0.469 +- 0.02", "4096.00",
]
PIECES = [
    *"0123456789" * 3, *"..,,--+ /eE%$*_`'=~()[]x^", "000", "10^", "**", "²", "⁻", "¾", "−", "，", "\u00a0", "\u200e",
    "np.float32(", "auc ", "kg", "\\cdot", "é", "\n",
]
# fmt: on


def cases():
    chance = random.Random(5)
    made = ["".join(chance.choices(PIECES, k=chance.randint(1, 9))) for _ in range(12_000)]
    made += [f"{chance.randint(0, 10 ** chance.randint(1, 20))}/{chance.random() * 99:.3f}" for _ in range(500)]
    made += [f"{chance.uniform(0.730, 0.734):.{chance.randint(3, 6)}f}" for _ in range(500)]
    return TYPED + made


def in_script(page, name, function, argument):
    source = (ROOT / "templates" / "quiz" / name).read_text(encoding="utf-8")
    return page.evaluate(f"(argument) => {{ {source}; return ({function})(argument); }}", argument)


def test_both_readers_agree(page):
    intervals = [Tolerance(decimals=3).interval(key) for key in (0.73182, 0.0071)] + [Tolerance(sig=1).interval(-2.2)]

    def in_python(text, unit):
        try:
            number = read_number(text, unit=unit)
        except Unreadable as error:
            return str(error)
        return f"{number} {''.join(str(int(each.holds(number.value))) for each in intervals)}"

    texts, units = cases(), ["", "%", "kg"]
    function = """([texts, units, intervals]) => texts.map((text) => [fold(text), ...units.map((unit) => {
      try {
        const number = readNumber(text, unit);
        return `${written(number)} ${intervals.map((bounds) => +holds(bounds, number)).join("")}`;
      } catch (error) {
        return error.message;
      }
    })].join("|"))"""
    theirs = in_script(page, "quiz_typed.js", function, [texts, units, [each.bounds() for each in intervals]])
    ours = ["|".join([fold(text), *(in_python(text, unit) for unit in units)]) for text in texts]
    assert [each for each in zip(texts, ours, theirs, strict=True) if each[1] != each[2]] == []
    assert sum("It" not in each for each in ours) > 2000


def test_both_lotteries_agree(page, tmp_path):
    homework = Assignment(varied(tmp_path, practice=False, values='[1, 2.0, 1e-7, "é", true, null, [1, 2], 40, 50]'))
    students = [f"s{number:04}" for number in range(1000)] + ["Zoë", "学生", "😀"] + ["x" * size for size in range(140)]
    names = list(map(variant_name, homework.bank.variants))
    function = "([bank, students, names]) => students.map((student) => names[lottery(bank, student, names)])"
    theirs = in_script(page, "quiz_lottery.js", function, [homework.bank.id, students, names])
    assert theirs == [variant_name(homework.variant(student)) for student in students]
    assert set(theirs) == set(names)
