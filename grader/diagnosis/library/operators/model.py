"""Another model is fitted, or the same one with other settings."""

import ast
from collections.abc import Iterator

from grader.diagnosis.library.editing import drop_keywords, replace, set_keyword, wrap
from grader.diagnosis.library.learning import (
    estimators,
    fits,
)
from grader.diagnosis.library.operator import Change, Rate, everywhere_and_alone, operator
from grader.diagnosis.library.patterns import other_keywords, other_names
from grader.diagnosis.library.script import Script, keyword

_LINEAR, _TREE, _ENSEMBLE = "sklearn.linear_model.", "sklearn.tree.", "sklearn.ensemble."
_SIBLINGS = {
    "LinearRegression": [f"{_LINEAR}Ridge", f"{_LINEAR}Lasso"],
    "Ridge": [f"{_LINEAR}LinearRegression", f"{_LINEAR}Lasso"],
    "Lasso": [f"{_LINEAR}Ridge", f"{_LINEAR}LinearRegression"],
    "ElasticNet": [f"{_LINEAR}Lasso", f"{_LINEAR}Ridge"],
    "DecisionTreeRegressor": [f"{_ENSEMBLE}RandomForestRegressor"],
    "DecisionTreeClassifier": [f"{_ENSEMBLE}RandomForestClassifier", f"{_TREE}DecisionTreeRegressor"],
    "RandomForestRegressor": [f"{_TREE}DecisionTreeRegressor", f"{_ENSEMBLE}GradientBoostingRegressor"],
    "RandomForestClassifier": [f"{_TREE}DecisionTreeClassifier", f"{_ENSEMBLE}RandomForestRegressor"],
    "KNeighborsClassifier": ["sklearn.neighbors.KNeighborsRegressor"],
    "SVC": ["sklearn.svm.LinearSVC"],
    "LinearSVC": ["sklearn.svm.SVC"],
    "GaussianNB": ["sklearn.naive_bayes.MultinomialNB", "sklearn.naive_bayes.BernoulliNB"],
    "MultinomialNB": ["sklearn.naive_bayes.BernoulliNB"],
    "CountVectorizer": ["sklearn.feature_extraction.text.TfidfVectorizer"],
    "TfidfVectorizer": ["sklearn.feature_extraction.text.CountVectorizer"],
}
#: The settings that siblings have in common.
_SHARED = ("alpha", "max_depth", "n_neighbors", "C", "random_state")
#: By the end of an estimator's name: what people add that the task did not ask for.
_EXTRAS = {
    "LogisticRegression": {"class_weight": ["'balanced'"], "fit_intercept": ["False"], "C": ["0.01", "0.1", "10"]},
    "Ridge": {"fit_intercept": ["False"]},
    "LinearRegression": {"fit_intercept": ["False"]},
    "TreeClassifier": {"criterion": ["'entropy'"], "class_weight": ["'balanced'"], "max_depth": ["3", "5"]},
    "TreeRegressor": {"max_depth": ["3", "5"]},
    "ForestClassifier": {"criterion": ["'entropy'"], "class_weight": ["'balanced'"], "max_depth": ["10"]},
    "ForestRegressor": {"max_depth": ["10", "20"], "max_features": ["'sqrt'"]},
    "NeighborsClassifier": {"weights": ["'distance'"], "p": ["1"]},
    "NeighborsRegressor": {"weights": ["'distance'"], "p": ["1"]},
    "SVC": {"kernel": ["'linear'"], "gamma": ["'auto'"], "class_weight": ["'balanced'"]},
    "KMeans": {"n_init": ["10"], "init": ["'random'"]},
}
#: Settings that have an operator of their own, or no bearing on the result.
_NOT_SETTINGS = ("random_state", "seed", "solver", "max_iter", "n_jobs", "nthread", "verbose", "verbosity", "sparse")
#: Calls whose keywords other operators try, and keywords without which a call fails or is unseeded.
_HAVE_OPERATORS = ("train_test_split", "KFold", "StratifiedKFold", "reset_index", "print", "DataFrame", "drop")
_NEEDED = (*_NOT_SETTINGS, "rng", "key", "orient", "dtype", "size", "on", "by")


def _models(script: Script) -> list[ast.Call]:
    return [
        call for call in estimators(script) if "Fold" not in script.name(call) and "Pipeline" not in script.name(call)
    ]


@operator(
    "model.default_solver",
    "The default solver was used",
    "Without `solver=`, logistic regression uses lbfgs. On features of very different scales it stops before it has "
    "converged, with a warning, and its numbers differ from one machine to the next. Pass the settings that the task "
    "gives every time that you make a model.",
    Rate.COMMON,
    unstable=True,
)
def default_solver(script: Script) -> Iterator[Change]:
    calls = [call for call in script.calls("LogisticRegression") if keyword(call, "solver")]
    yield Change([each for call in calls for each in drop_keywords(script, call, "solver")], share=2)
    if any(keyword(call, "max_iter") for call in calls):
        splices = [each for call in calls for each in drop_keywords(script, call, "solver", "max_iter")]
        yield Change(splices, "and the default `max_iter`")
    # On another machine, or with fewer features, it may get to where this one does.
    yield Change([set_keyword(script, call, "solver", "'newton-cholesky'") for call in calls], "converged", 0.2)


@operator(
    "model.other_solver",
    "Another solver",
    "Solvers agree only when they converge, and they do not all penalise the intercept alike. Use the one that the "
    "task names.",
)
def other_solver(script: Script) -> Iterator[Change]:
    calls = script.calls("LogisticRegression")
    yield Change([set_keyword(script, call, "solver", "'liblinear'") for call in calls], "`liblinear`")
    yield from other_keywords(script, script.calls("Ridge"), "solver", None)


@operator(
    "model.stopped_early",
    "The fit was stopped before it had converged",
    "With the default `max_iter`, the solver gave up early and warned about it. Allow as many iterations as the task "
    "says.",
    unstable=True,
)
def stopped_early(script: Script) -> Iterator[Change]:
    yield Change([each for call in _models(script) for each in drop_keywords(script, call, "max_iter")])


@operator(
    "model.setting_left_out",
    "A setting was left at its default",
    "One of the settings that the task gives was not passed, so its default applied. Compare your call with the task, "
    "setting by setting.",
    Rate.COMMON,
)
def setting_left_out(script: Script) -> Iterator[Change]:
    calls = [*_models(script), *script.own_calls()]
    for name in dict.fromkeys(each.arg for call in calls for each in call.keywords):
        if name and name not in _NOT_SETTINGS:
            # A setting that a loop varies is the business of another operator.
            fixed = [call for call in calls if (given := keyword(call, name)) and script.literals(given.value)]
            yield from other_keywords(script, fixed, name, None)


def _numeric_settings(script: Script) -> Iterator[tuple[str, ast.Constant]]:
    """Each number that is written out for a model, with the name of its setting."""
    for call in [*_models(script), *script.calls("train", "fit"), *script.own_calls()]:
        for each in call.keywords:
            if each.arg and each.arg not in _NOT_SETTINGS:
                yield from ((each.arg, constant) for constant in script.literals(each.value))
    for mapping in script.find(ast.Dict) if script.calls("train") else ():
        for key, value in zip(mapping.keys, mapping.values, strict=True):
            if isinstance(key, ast.Constant) and key.value not in _NOT_SETTINGS and isinstance(value, ast.Constant):
                yield str(key.value), value


@operator(
    "model.other_setting",
    "A setting has another value",
    "The model was made with another value than the task gives, perhaps one from an earlier question. Compare your "
    "call with the task, and count the zeros.",
    Rate.COMMON,
)
def other_setting(script: Script) -> Iterator[Change]:
    settings: dict[tuple[str, float], list[ast.Constant]] = {}
    for name, constant in _numeric_settings(script):
        if number := script.fact(constant).number:
            settings.setdefault((name, number), []).append(constant)
    for (name, number), constants in settings.items():
        is_count = isinstance(number, int) and number > 1 and name not in ("C", "alpha")
        others = [number * 10, number / 10] if not is_count else [number + 1, number - 1, number * 2]
        others += [other for same_name, other in settings if same_name == name and other != number]
        for other in dict.fromkeys(others):
            yield Change([replace(script, each, f"{other:g}") for each in constants], f"`{name}={other:g}`", 0.3)


@operator(
    "model.extra_setting",
    "A setting that the task does not ask for",
    "The model was given a setting that the task leaves at its default. It may even help, but it is another model.",
)
def extra_setting(script: Script) -> Iterator[Change]:
    for ending, extras in _EXTRAS.items():
        for name, values in extras.items():
            calls = [call for call in _models(script) if script.name(call).endswith(ending) and not keyword(call, name)]
            for value in values:
                yield Change([set_keyword(script, call, name, value) for call in calls], f"`{name}={value}`", 0.5)


@operator(
    "model.other_estimator",
    "Another kind of model",
    "The numbers are those of another estimator than the task names. Check the class that you imported, and whether "
    "it is a classifier or a regressor.",
)
def other_estimator(script: Script) -> Iterator[Change]:
    for name, siblings in _SIBLINGS.items():
        for sibling in siblings:
            sites = [[replace(script, call, _made_like(script, call, sibling))] for call in script.calls(name)]
            yield from everywhere_and_alone(sites, f"`{sibling.rpartition('.')[2]}` in place of `{name}`")
    yield from other_names(script, {"Logit": ["OLS", "Probit"], "logit": ["ols", "probit"], "WLS": ["OLS"]})


def _made_like(script: Script, call: ast.Call, sibling: str) -> str:
    given = {each.arg: script.code(each.value) for each in call.keywords if each.arg in _SHARED}
    if sibling.endswith("LinearRegression"):
        given = {}
    elif sibling.startswith((_TREE, _ENSEMBLE)):
        given.setdefault("random_state", "42")
    return f"{sibling}({', '.join(f'{name}={code}' for name, code in given.items())})"


@operator(
    "model.ridge_for_logistic",
    "Ridge in place of logistic regression",
    "Regularising logistic regression needs no other model: it has its own setting, `C`. Ridge fits squared errors, "
    "and its `alpha` works the other way round.",
)
def ridge_for_logistic(script: Script) -> Iterator[Change]:
    calls = [] if script.calls("predict_proba") else script.calls("LogisticRegression")
    strengths = {call: script.code(given) if (given := script.argument(call, "C")) else "1" for call in calls}
    for alpha in ("{}", "1 / {}"):
        splices = [
            replace(script, call, f"{_LINEAR}RidgeClassifier(alpha={alpha.format(c)})") for call, c in strengths.items()
        ]
        yield Change(splices, f"`alpha={alpha.format('C')}`", 1 if alpha == "{}" else 0.3)


@operator(
    "model.inverse_strength",
    "The regularisation works the other way round",
    "A larger `alpha` regularises more, but a larger `C` regularises less. Pass the task's values as they are.",
    Rate.RARE,
)
def inverse_strength(script: Script) -> Iterator[Change]:
    given = [each for call in _models(script) for name in ("C", "alpha") if (each := script.argument(call, name))]
    yield Change([wrap(script, each, "1 / {}") for each in given])


@operator(
    "model.intercept_not_penalised",
    "The intercept is not penalised",
    "scikit-learn's `Ridge` leaves the intercept out of the penalty, while adding to the whole diagonal by hand "
    "includes it. Both are in use, and they differ more as the penalty grows.",
    Rate.COMMON,
    defensible=True,
)
def intercept_not_penalised(script: Script) -> Iterator[Change]:
    identities = [call for call in script.calls("eye", "identity") if call.args and fits(script)]
    yield Change(
        [replace(script, call, f"numpy.diag(numpy.arange({script.code(call.args[0])}) > 0)") for call in identities]
    )


@operator(
    "model.not_regularised",
    "The penalty is not applied",
    "The regularisation never reached the fit, so every strength gives the same model. Follow it from the call to "
    "the formula.",
)
def not_regularised(script: Script) -> Iterator[Change]:
    identities = [call for call in script.calls("eye", "identity") if call.args and fits(script)]
    yield Change([wrap(script, call, "(0 * {})") for call in identities])
    yield Change([wrap(script, call, "(1 + 0 * {})") for call in identities], "added to every entry", 0.2)


@operator(
    "model.argument_left_out",
    "An argument was left out",
    "A function was called without one of the arguments that the task needs, so its default applied. Look up what "
    "each default is.",
)
def argument_left_out(script: Script) -> Iterator[Change]:
    """For every library, where no other operator knows better."""
    made = estimators(script)
    for call in script.find(ast.Call):
        if not script.is_own(call) and call not in made and script.name(call) not in _HAVE_OPERATORS:
            for name in (each.arg for each in call.keywords if each.arg and each.arg not in _NEEDED):
                yield Change(drop_keywords(script, call, name), f"without `{name}=`", 0.2)
