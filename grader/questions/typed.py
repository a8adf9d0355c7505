"""Numbers and words, as students type and paste them."""

import re
import unicodedata
from decimal import Context, Decimal
from typing import NamedTuple

from grader.errors import Unreadable

MAX_LENGTH = 200
MAX_EXPONENT = 400
#: Wide enough that no sum or product of readable numbers is rounded.
EXACT = Context(prec=2 * (MAX_LENGTH + MAX_EXPONENT))
_QUOTIENT = Context(prec=60)

_PLAIN = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?")
_SUPERSCRIPT = re.compile("[⁺⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_MIXED_FRACTION = re.compile(r"(?<=\d)(?=[¼-¾⅐-⅞])")
_SIGNS = str.maketrans({"−": "-", "⁄": "/", "∕": "/", "。": "."})
_QUOTES = "\"'`“”‘’„«»"
#: What may surround a pasted value. Each pattern's group is the value inside.
_WRAPPERS = [
    re.compile(pattern, re.DOTALL)
    for pattern in (
        # Markdown's emphasis, and the two ways to mark a formula.
        r"[*$_](.+)[*$_]",
        r"\\\((.+)\\\)",
        # What Python prints: np.float64(0.5), array([0.5]).
        r"(?:(?:np|numpy)\.)?(?:u?int\d*|float\d*|str_|array|tensor|Decimal)\(\[?(.+?)\]?\)",
        # A name and an equals sign. The name may hold no decimal number, which would be a second answer.
        r"(?:[^\W\d](?:(?!\d[.,]\d)[\w ()\[\]{}'\".^*`-])*)?(?:=|≈|~|\\approx)(.+)",
        # A full stop.
        r"(.*[^.])\.",
    )
]
_DIGITS = r"[0-9.,]*[0-9][0-9.,]*"
_POWER = r"10\s*(?:\^|\*\*)\s*[({]?\s*(?P<power>[-+]?[0-9]+)\s*[)}]?"
#: 1.5, 1.5e3, 3/8, 1.5 × 10^3 or 10^3, with an optional sign and percent sign.
_NUMBER = re.compile(
    rf"""(?P<sign>[-+]?)\s*(?:
        (?P<digits>{_DIGITS}) (?: \s*[eE](?P<exponent>[-+]?[0-9]+) | \s*/\s*(?P<divisor>{_DIGITS}) )?
      | (?: (?P<factor>{_DIGITS}) \s*(?:[*xX×·⋅]|\\times|\\cdot)\s* )? {_POWER}
    )\s*(?P<percent>\\?%)?""",
    re.VERBOSE,
)
#: A whole number with its thousands set off by one kind of mark: 1,234,567 or 1.234.567.
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?:([.,])[0-9]{3})(?:\1[0-9]{3})*")


class Number(NamedTuple):
    value: Decimal
    #: A fraction such as 3/8 is exact; anything else is as precise as its last digit.
    is_fraction: bool = False

    @property
    def step(self) -> Decimal:
        """One unit of the last typed digit."""
        return Decimal(0) if self.is_fraction else Decimal((0, (1,), int(self.value.as_tuple().exponent)))

    def __str__(self) -> str:
        return f"{self.value:.12g}" if self.is_fraction else plain(self.value)


def plain(value: Decimal) -> str:
    """Without an exponent, unless that takes a long row of zeros."""
    return f"{value:f}" if -10 < value.adjusted() < 16 else f"{value:e}"


def visible(text: str) -> str:
    """Without invisible characters and full-width forms, and with every dash as a minus."""
    if text.isascii():
        return text.strip()
    # NFKC alone would read 10³ as 103 and 1½ as 11/2.
    text = _MIXED_FRACTION.sub(" ", _SUPERSCRIPT.sub(r"^\g<0>", text))
    text = unicodedata.normalize("NFKC", text).translate(_SIGNS)
    kinds = ((char, unicodedata.category(char)) for char in text)
    # Unicode's category Pd is the dashes, and Cf the invisible formatting characters.
    return "".join("-" if kind == "Pd" else char for char, kind in kinds if kind != "Cf").strip()


def unwrap(text: str) -> str:
    """Without what surrounds a pasted value: quotes, Markdown, `name =`, `np.float64(...)`."""
    text = visible(text)
    while len(text) <= MAX_LENGTH:
        text = text.strip(_QUOTES + " \t\r\n")
        match = next(filter(None, (wrapper.fullmatch(text) for wrapper in _WRAPPERS)), None)
        if not match:
            break
        text = match[1]
    return text


def fold(text: str) -> str:
    """The form in which words are compared: case, spacing, quotes and a final stop do not count."""
    text = "".join(visible(text).casefold().replace("`", "").replace("’", "'").split())
    bare = text.removesuffix(".").strip(_QUOTES)
    # Asterisks on both sides are Markdown. On one side they are part of the word, as in A*.
    if bare.startswith("*") and bare.endswith("*"):
        bare = bare.strip("*")
    # An answer that is nothing but such marks is compared as it stands.
    return bare.replace("_", "") or text


def read_number(text: str, *, decimal_comma: bool = False, unit: str = "") -> Number:
    """The one number that the text holds, or Unreadable with the reason.

    With `decimal_comma`, 1,253 is taken as 1.253 and not as ambiguous. The question's `unit` may follow the number.
    """
    if _PLAIN.fullmatch(text):
        return Number(Decimal(text))
    if len(text.strip()) > MAX_LENGTH:
        raise Unreadable("It is too long to be one number.")
    bare = unwrap(text)
    if unit and unit != "%":
        bare = unwrap(bare.removesuffix(visible(unit)))
    match = _NUMBER.fullmatch(bare)
    if not match:
        several = len(re.findall(_DIGITS, bare)) > 1
        raise Unreadable("It should be one number, and nothing else." if several else "It is not a number.")
    exponent = int(match["exponent"] or match["power"] or 0)
    if abs(exponent) > MAX_EXPONENT:
        raise Unreadable("Its exponent is too large.")
    if match["percent"] and unit != "%":
        exponent -= 2
    value = _decimal(match["digits"] or match["factor"] or "1", decimal_comma).scaleb(exponent, EXACT)
    if match["divisor"]:
        divisor = _decimal(match["divisor"], decimal_comma)
        if not divisor:
            raise Unreadable("It divides by zero.")
        value = _QUOTIENT.divide(value, divisor)
    if match["sign"] == "-":
        value = value.copy_negate()
    return Number(value, is_fraction=bool(match["divisor"]))


def number_or_none(text: str, *, decimal_comma: bool = False) -> Number | None:
    try:
        return read_number(text, decimal_comma=decimal_comma)
    except Unreadable:
        return None


def without_grouping_points(text: str) -> str:
    """The text with each number such as 12.500 read the other way, as 12500."""
    return re.sub(r"(?<![\d.,])([1-9]\d{0,2})\.(\d{3})(?![\d.])", r"\1\2", text)


def _decimal(digits: str, decimal_comma: bool) -> Decimal:
    """Digits with points and commas. The last mark is the decimal one, unless it also occurs earlier."""
    last = max(digits.rfind("."), digits.rfind(","))
    if last < 0:
        return Decimal(digits)
    mark, whole, places = digits[last], digits[:last], digits[last + 1 :]
    if mark in whole:
        whole, places = digits, ""
    elif mark == "," and not decimal_comma and _GROUPED.fullmatch(digits):
        raise Unreadable(f"{digits} could mean {whole}{places} or {whole}.{places}. Write it as one of those.")
    if "." in whole or "," in whole:
        if not _GROUPED.fullmatch(whole):
            raise Unreadable("Its commas and points do not make one number.")
        whole = whole.replace(".", "").replace(",", "")
    return Decimal(f"{whole}.{places}")
