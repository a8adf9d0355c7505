"""Text and code as sets of terms, so that `val_acc`, "Validation accuracy" and `accuracy_score(y_val, ...)` meet."""

import re
from functools import lru_cache

Terms = frozenset[str]
NUMBER = re.compile(
    r"""(?<![\w.]) (?<!\w-) -?
    (?: \d{1,3}(?:,\d{3})+(?:\.\d+)?   # 1,253.5
      | (?<!,)\d+,\d+(?![,.]\d)         # 0,74
      | \d+(?:\.\d+)? | \.\d+ )
    (?:[eE][-+]?\d+)? %? (?!\w|\.\d|-\w)""",
    re.VERBOSE,
)
_MINUS = re.compile(r"[−–](?=\.?\d)")


def _listed(words: str) -> Terms:
    return frozenset(words.split())


_PHRASES = {
    r"root[ _]mean[ _]squared?[ _]error": "rmse",
    r"mean[ _]squared?[ _]error": "mse",
    r"mean[ _]absolute[ _]error": "mae",
    r"standard[ _]dev\w*|std\.? ?dev\w*|±|\+-|\+/-": "std",
    r"mutual[ _]inf\w*": "mi",
    r"r\^?2|r²|r[ _-]?squared?|coefficient of determination": "rsquared",
    r"residual sum of squares?|sum of squared? (?:errors|residuals)|sse": "rss",
    r"area under the(?: roc)? curve": "auc",
    r"how many|(?<!mean )(?<!average )(?<!median )number of": "count",
    r"non[ _-]?zero": "nonzero",
    r"f[ _-]?1": "fone",
    r"p[ _-]?val(?:ue)?": "pvalue",
    r"full[ _]train|train[ _]full|train[ _]?\+[ _]?val\w*": "pool",
    r"w/o": "without",
    r"w_?0": "intercept",
}
_PHRASE = re.compile(rf"(?<![a-z])(?=[a-z±+])(?:{'|'.join(f'({pattern})' for pattern in _PHRASES)})(?![a-z0-9])")
_CAMEL_CASE = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_PHRASE_TERMS = list(_PHRASES.values())
_SYNONYMS = {
    "accuracy": "acc accu accuracies",
    "auc": "roc auroc",
    "correlation": "corr correlated corrcoef cor",
    "difference": "diff delta differences different",
    "mean": "average avg",
    "median": "quantile percentile",
    "std": "stdev sd deviation",
    "threshold": "thr thresh",
    "intercept": "bias",
    "coefficient": "coef coeff weight slope",
    "count": "len shape size",
    "train": "training trn tr",
    "validation": "val valid",
    "test": "testing",
    "without": "wo excluding excluded dropping dropped removed removing",
    "fill": "filled filling fillna imputation imputed",
    "best": "optimal optimum",
    "highest": "max maximum maximal biggest largest greatest most top strongest",
    "lowest": "min minimum minimal smallest least",
    "0": "zero zeroes",
    "1": "one",
    "loss": "logloss",
}
_CANONICAL = {word: term for term, words in _SYNONYMS.items() for word in words.split()}
_FILLERS = _listed(
    "a an and are as at be by do does did for from get give gives has have how in is it its of on or that the this to "
    "was we what which with you your computed value np pd round print float self df set data"
)
#: Of these, less is better.
ERRORS = _listed("loss mae mse rmse rss")
#: What a number is a measure of.
METRICS = ERRORS | _listed("accuracy auc correlation fone jaccard mi precision pvalue recall rsquared")
#: With one of these, a number is not the metric itself, whichever metric is named beside it.
_OUTERMOST_FIRST = ("std", "variance", "median", "count", "difference", "threshold", "intercept", "coefficient")
DERIVED = frozenset(_OUTERMOST_FIRST)
#: Nearly any model's code has these somewhere, so far from a value they say nothing of it.
EVERYWHERE = _listed("feature fit linear model predict regression score split test train validation x y")
SUPERLATIVES = frozenset(["best", "highest", "lowest", "better"])


@lru_cache(maxsize=4096)
def terms(text: str) -> Terms:
    """Words lose their case and their plural, and numbers their spelling: 1e-3 is 0.001."""
    numbers = NUMBER.findall(text)
    words = " ".join(NUMBER.sub(" ", text).split()) if numbers else text
    return _word_terms(words).union(map(number_term, numbers))


@lru_cache(maxsize=4096)
def _word_terms(text: str) -> Terms:
    """Cached apart, since the lines of an output mostly differ in their numbers alone."""
    words = _PHRASE.sub(
        lambda match: f" {_PHRASE_TERMS[(match.lastindex or 1) - 1]} ", _CAMEL_CASE.sub(" ", text).casefold()
    )
    found = set()
    for word in re.findall(r"[^\W\d_]+|(?<=_)\d+(?!\d)", words):
        singular = word.removesuffix("s") if len(word) > 3 and not word.endswith("ss") else word
        if word not in _FILLERS:
            found.add(_CANONICAL.get(word) or _CANONICAL.get(singular, singular))
    return frozenset(found - _FILLERS)


@lru_cache(maxsize=4096)
def number_term(number: str) -> str:
    return f"{float(number.rstrip('%').replace(',', '')):g}"


def with_plain_signs(text: str) -> str:
    """With a hyphen for the minus signs and the dashes that editors put before a number."""
    return text if text.isascii() else _MINUS.sub("-", text)


def is_number(term: str) -> bool:
    return term[-1].isdigit()


def outermost(found: Terms) -> Terms:
    """The one derived measure that counts: "how many weights" is a count, and "the std of the counts" a std."""
    return frozenset([each for each in _OUTERMOST_FIRST if each in found][:1])
