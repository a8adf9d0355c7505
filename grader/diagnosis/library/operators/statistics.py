"""Another test, tail or distribution, in SciPy and statsmodels."""

import ast
import re
from collections.abc import Iterator

from grader.diagnosis.library.editing import drop_keywords, rename, replace, wrap
from grader.diagnosis.library.operator import Change, Rate, operator
from grader.diagnosis.library.patterns import other_keywords, other_names
from grader.diagnosis.library.script import Script

_S = "scipy.stats."
_TESTS = ("ttest_ind", "ttest_rel", "ttest_1samp", "mannwhitneyu", "wilcoxon", "binomtest", "fisher_exact", "pearsonr")
_Z_TESTS = ("ztest", "proportions_ztest")


@operator(
    "model.other_test",
    "Another test",
    "Paired data need a paired test, and independent groups an unpaired one. A test on ranks answers another question "
    "than one on means. Check how the data were collected.",
    Rate.COMMON,
)
def other_test(script: Script) -> Iterator[Change]:
    siblings = {"ttest_ind": ["ttest_rel", "mannwhitneyu"], "ttest_rel": ["ttest_ind", "wilcoxon"]}
    siblings |= {
        "mannwhitneyu": ["ttest_ind"],
        "wilcoxon": ["mannwhitneyu"],
        "f_oneway": ["kruskal"],
        "kruskal": ["f_oneway"],
    }
    for name, others in siblings.items():
        for other in others:
            calls = script.calls(name)
            splices = [rename(script, call, _S + other) for call in calls]
            splices += [each for call in calls for each in drop_keywords(script, call, "equal_var")]
            yield Change(splices, f"`{other}` in place of `{name}`")


@operator(
    "model.equal_variances",
    "Student's test and Welch's mixed up",
    "`ttest_ind` assumes that both groups have the same variance unless it is given `equal_var=False`. The two tests "
    "differ when the groups differ in spread or size.",
    Rate.COMMON,
)
def equal_variances(script: Script) -> Iterator[Change]:
    yield from other_keywords(script, script.calls("ttest_ind", "ttest_ind_from_stats"), "equal_var", "False", "True")


@operator(
    "model.other_tails",
    "One tail and two mixed up",
    "A two-sided p-value counts both directions, and a one-sided one only the direction that the hypothesis names. "
    "Write the alternative down before you compute.",
    Rate.COMMON,
)
def other_tails(script: Script) -> Iterator[Change]:
    yield from other_keywords(script, script.calls(*_TESTS), "alternative", None, "'greater'", "'less'")
    yield from other_keywords(script, script.calls(*_Z_TESTS), "alternative", None, "'larger'", "'smaller'")
    for call in script.calls("ppf", "isf"):
        if call.args and 0.5 < (script.fact(call.args[0]).number or 0) < 1:
            yield Change([wrap(script, call.args[0], "2 * {} - 1")], "the whole error rate in one tail")
            yield Change([wrap(script, call.args[0], "(1 + {}) / 2")], "the error rate halved", 0.5)


@operator(
    "model.other_side",
    "The probability of the other side",
    "`cdf(x)` is the chance of *x* or less, `sf(x)` that of more than *x*, and `pmf(x)` that of exactly *x*. For "
    "counts, *at least x* starts one step earlier. Sketch the area that you want.",
    Rate.COMMON,
)
def other_side(script: Script) -> Iterator[Change]:
    yield from other_names(
        script, {"cdf": ["sf", "pmf", "pdf"], "sf": ["cdf"], "pmf": ["cdf"], "pdf": ["cdf"], "ppf": ["isf"]}
    )
    for call in script.calls("cdf", "sf"):
        if call.args and script.fact(call.args[0]).kind == "whole":
            yield from (Change([wrap(script, call.args[0], f"{{}} {sign} 1")], "one step off", 0.7) for sign in "+-")


@operator(
    "model.normal_for_t",
    "The normal distribution in place of Student's",
    "When the standard deviation is estimated from the sample, the statistic follows Student's t, whose tails are "
    "wider. The normal distribution gives too narrow an interval and too small a p-value.",
    Rate.COMMON,
)
def normal_for_t(script: Script) -> Iterator[Change]:
    degrees = _degrees_of_freedom(script, "t")
    yield Change([replace(script, each, "1e12") for each in degrees])


@operator(
    "model.degrees_of_freedom",
    "Other degrees of freedom",
    "Each quantity that is estimated from the data costs one degree of freedom. Count them again.",
)
def degrees_of_freedom(script: Script) -> Iterator[Change]:
    for sign in "+-":
        yield Change([wrap(script, each, f"{{}} {sign} 1") for each in _degrees_of_freedom(script, "t", "chi2")])


def _degrees_of_freedom(script: Script, *distributions: str) -> list[ast.expr]:
    calls = script.calls("ppf", "isf", "cdf", "sf", "interval")
    of_these = [call for call in calls if ast.unparse(call.func).split(".")[-2:][0] in distributions]
    return [each for call in of_these if (each := script.argument(call, "df", 1))]


@operator(
    "model.continuity_correction",
    "With or without a continuity correction",
    "For a table of two by two, `chi2_contingency` applies Yates's correction unless it is told not to. The formula "
    "by hand has none.",
    Rate.COMMON,
    defensible=True,
)
def continuity_correction(script: Script) -> Iterator[Change]:
    yield from other_keywords(script, script.calls("chi2_contingency"), "correction", "False", "True")


@operator(
    "model.other_level",
    "Another confidence level",
    "The interval or the critical value belongs to another level than the task's. Note that statsmodels takes the "
    "error rate, and SciPy the confidence.",
)
def other_level(script: Script) -> Iterator[Change]:
    levels = [script.argument(call, "confidence", 0) for call in script.calls("interval")]
    rates = [script.argument(call, "alpha", 0) for call in script.calls("conf_int", "summary_frame")]
    for level in (0.95, 0.9, 0.99):
        splices = [replace(script, each, str(level)) for each in levels if each]
        splices += [replace(script, each, f"{1 - level:.2f}") for each in rates if each]
        yield Change(splices, f"{level:.0%}")


@operator(
    "model.variables_swapped",
    "The two variables of the regression are swapped",
    "Regressing *y* on *x* is not the same as *x* on *y*. SciPy and NumPy take *x* first, and statsmodels takes *y* "
    "first.",
)
def variables_swapped(script: Script) -> Iterator[Change]:
    for call in script.calls("linregress", "polyfit", "ttest_ind", "ttest_rel"):
        if len(call.args) > 1:
            one, other = call.args[:2]
            yield Change([replace(script, one, script.code(other)), replace(script, other, script.code(one))])


@operator(
    "model.other_errors",
    "Another kind of standard errors",
    "Robust standard errors and the ordinary ones come from the same fit, but differ when the errors' spread is not "
    "constant. Use the kind that the task names.",
)
def other_errors(script: Script) -> Iterator[Change]:
    models = script.calls("OLS", "ols", "WLS", "wls")
    fitted = [call for call in script.calls("fit") if script.receiver(call) in models]
    yield from other_keywords(script, fitted, "cov_type", None, "'HC1'", "'HC3'")


@operator(
    "features.formula_term",
    "The formula has other terms",
    "The model's formula lacks a term, or treats one differently. In a formula, `a * b` includes both main effects "
    "and `a:b` does not, and `C(a)` makes a column of numbers categorical.",
    Rate.COMMON,
)
def formula_term(script: Script) -> Iterator[Change]:
    calls = script.calls("ols", "logit", "glm", "probit", "wls", "poisson", "from_formula")
    for constant in (
        each for call in calls if (given := script.argument(call, "formula", 0)) for each in script.literals(given)
    ):
        formula = str(constant.value)
        response, _, right_side = formula.partition("~")
        terms = [term.strip() for term in re.split(r"\+(?![^(]*\))", right_side)]
        others = [f"{response}~ {' + '.join(each for each in terms if each != term) or 1}" for term in terms]
        others += [formula.replace("*", "+"), formula.replace("*", ":"), re.sub(r"\bC\((\w+)\)", r"\1", formula)]
        yield from (
            Change([replace(script, constant, repr(other))], f"`{other}`", 0.5) for other in others if other != formula
        )


@operator(
    "metric.other_output",
    "Another of the results was read off",
    "A test or a fit gives several numbers, such as the statistic and then the p-value, or the slope and then the "
    "intercept. Check which one you took.",
)
def other_output(script: Script) -> Iterator[Change]:
    others = {"pvalue": ["statistic"], "statistic": ["pvalue"], "slope": ["intercept"], "intercept": ["slope"]}
    yield from other_names(script, others | {"pvalues": ["tvalues"], "tvalues": ["pvalues"], "bse": ["tvalues"]})
    for node in script.find(ast.Attribute):
        if node.attr == "rvalue":
            squared = isinstance(script.parent[node], ast.BinOp)
            yield Change([wrap(script, node, "abs({}) ** 0.5" if squared else "{} ** 2")], "r and r² mixed up")


@operator(
    "metric.other_quantile",
    "Another rule for quantiles",
    "There are several rules for a quantile that falls between two values, and software and textbooks differ. Also "
    "check that `quantile` is given a share, and `percentile` a percentage.",
    defensible=True,
)
def other_quantile(script: Script) -> Iterator[Change]:
    calls = script.calls("quantile", "percentile")
    rules = ("'midpoint'", "'nearest'", "'lower'", "'higher'")
    yield from other_keywords(script, [call for call in calls if script.receiver(call)], "interpolation", *rules)
    yield from other_keywords(
        script, [call for call in calls if not script.receiver(call)], "method", "'weibull'", *rules
    )
