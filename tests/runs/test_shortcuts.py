"""A cheap run gives what a plain `python` run of the edited script gives."""

import ast
import json
import os
import random
import re
import subprocess
import sys

import pytest
from support.references import one_question

from grader import Assignment, Runner
from grader.runs.edits import Splice, apply
from grader.runs.slicing import keep_needed

#: Statements over lists (L), arrays (A), tables (T), models (M), numbers (N) and iterators (I). Each letter is filled
#: in with a name of that kind, and each # with a digit, which the edits then change.
PLAIN_START = """\
import statistics
def grow(items, by):
    items.append(by)
    return items
def same(items):
    return items
def total():
    return sum(l0) + n0
def bump():
    global n1
    n1 = n1 + 1
def remember(n, seen=[]):
    seen.append(n)
    return len(seen)
l0 = [1, 2]
l1 = [3]
l2 = [4, 5, 6]
box = {"a": [7]}
i0 = iter(range(10**6))
n0 = 1
n1 = 2
n2 = 3
"""
PLAIN = [
    *("L = L", "L = L + [#]", "L = list(L)", "L = [N, #]", "L += [#]", "L.append(N)", "L[0] = #", "L.reverse()"),
    *("L = same(L)", "grow(L, #)", "L = grow(by=#, items=L)", "L, L = L, L", "L = L if N % 2 else L", "print(L, N)"),
    *("box['a'] = L", "L = box['a']", "box['a'].append(#)", "box = {'a': L}", "L = max([L, L], key=len)"),
    *("N = sum(L) + #", "N = len(L) * #", "N += #", "N = total()", "bump()", "N = remember(#)", "N = L[0] - N"),
    *("N = next(i0)", "i0 = (n0 + k for k in range(#, 10**6))", "N = sum(k for k, _ in zip(i0, L))"),
    *("for each in [L, L]:\n    each.append(#)", "for N in L[:2]:\n    N = N + #", "if N > #:\n    L = L"),
    *("add = L.append\nadd(#)", "later = lambda: N + #\nN = #\nN = later()", "N = (N := #) + statistics.median_low(L)"),
    *("sorted([L, L], key=lambda items: items.append(#) or 0)", "[items.append(#) for items in box.values()]"),
    *("open('note.txt', 'w').write(str(N))\nN = #\nN = int(open('note.txt').read())", "max([L], key=same).append(#)"),
]
LIBRARY_START = """\
import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import Ridge, SGDRegressor
from sklearn.metrics import mean_absolute_error
from sklearn.model_selection import KFold, cross_val_score, train_test_split
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
t0 = pd.read_csv("table.csv")
t1 = t0 * 2
a0 = np.array(t0)
a1 = np.sqrt(a0)
y = np.arange(12.0) ** 2
scaler = StandardScaler().fit(a0)
m0 = Ridge().fit(a0, y)
m1 = Ridge(alpha=9).fit(a1, y)
n0 = 1
n1 = 2
n2 = 3
"""
LIBRARY = [
    *("A = A", "A = A[::-1]", "A = A.copy()", "A = A + #", "A += #", "A[0] = #", "np.add(A, #, out=A)", "A.sort(0)"),
    *("A = np.asarray(A)", "A = np.array(T)", "T = T", "T = T + #", "T['u'] = T['v'] * #", "T.iloc[0, 0] = #.5"),
    *("T.clip(#, inplace=True)", "T = pd.read_csv('table.csv')", "T.to_csv('table.csv', index=False)"),
    *("A = DictVectorizer(sparse=False).fit_transform(T.to_dict('records'))", "A = scaler.transform(A)"),
    *("scaler.fit(A)", "StandardScaler(copy=False).fit_transform(A)", "A = FunctionTransformer().fit_transform(A)"),
    *(
        "M = M",
        "M.fit(A, y)",
        "M = Ridge(alpha=#).fit(A, y)",
        "M = KNeighborsRegressor(2, algorithm='brute').fit(A, y)",
    ),
    *("M = make_pipeline(scaler, Ridge(#)).fit(A, y)", "M = Ridge(#, copy_X=False).fit(A, y)", "y[#] += 1"),
    *("N = M.predict(A)[0]", "N = mean_absolute_error(y, M.predict(A))", "N = A.sum() + #", "N = T['u'].mean()"),
    *("N = cross_val_score(Ridge(#), A, y, cv=2).mean()", "N = scaler.mean_[0]", "print(T.describe())"),
]
RANDOM_START = LIBRARY_START + "import random\nrandom.seed(1)\nnp.random.seed(2)\nrng = np.random.RandomState(3)\n"
RANDOM = [
    *("np.random.seed(#)", "N = np.random.rand()", "N = rng.rand()", "N = random.random()", "np.random.shuffle(A)"),
    *("M = RandomForestRegressor(2).fit(A, y)", "M = RandomForestRegressor(2, random_state=rng).fit(A, y)"),
    *("M = RandomForestRegressor(2, random_state=#).fit(A, y)", "N = train_test_split(y)[0][0]"),
    *("M = SGDRegressor(max_iter=#, warm_start=True, learning_rate='pa1', loss='epsilon_insensitive', penalty=None)"
      ".fit(A / A.max(), y)", "N = cross_val_score(Ridge(), A, y, cv=KFold(2, shuffle=True)).mean()"),
    *("M.fit(A, y)", "N = M.predict(A)[0]", "T = T.sample(frac=1)"),
]  # fmt: skip
LIBRARY_VALUES = ["n0", "n1", "n2", "a0[0, 0] + a1.sum()", "t0.values.sum() + t1.values[0, 0]", "m0.predict(a1)[3]"]
KINDS = {
    "plain": (PLAIN_START, PLAIN, ["n0", "n1", "n2", "sum(l0) + len(l1)", "l2[0]", "sum(box['a'])"]),
    "library": (LIBRARY_START, LIBRARY, LIBRARY_VALUES),
    "random": (RANDOM_START, LIBRARY + RANDOM * 2, LIBRARY_VALUES),
}
TABLE = "u,v\n" + "".join(f"{n * 7 % 12}.5,{n * 5 % 12}.25\n" for n in range(12))
#: Runs each script as `python` would, in a fork, so that the libraries are imported once. It uses nothing of ours.
BY_HAND = """
import json, os, runpy, sys
job = json.load(sys.stdin)
exec(job["imports"], {})
for script in job["scripts"]:
    open("table.csv", "w").write(job["table"])
    open("script.py", "w").write(script)
    if os.fork() == 0:
        with open("values.jsonl", "a") as output:
            try:
                names = runpy.run_path("script.py", run_name="__main__")
                print(json.dumps([float(eval(value, names)) for value in job["values"]]), file=output)
            except Exception:
                print("null", file=output)
        os._exit(0)
    os.wait()
"""
#: Set it higher for a longer search.
SEEDS = int(os.environ.get("GRADER_TEST_SEEDS", 4))


def generated(rng, statements, count):
    def fill(match):
        if match[0] == "#":
            return str(rng.randint(1, 9))
        return f"{match[0].lower()}{rng.randrange(3 if match[0] in 'LN' else 2)}"

    return "".join(re.sub(r"\b[LATMN]\b|#", fill, rng.choice(statements)) + "\n" for _ in range(count))


def by_hand(folder, scripts, values):
    imports = "\n".join(re.findall(r"(?m)^(?:import|from) .*", scripts[0]))
    job = json.dumps({"imports": imports, "scripts": scripts, "values": values, "table": TABLE})
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "PYTHONWARNINGS": "ignore"}
    subprocess.run([sys.executable, "-c", BY_HAND], input=job, cwd=folder, env=environment, text=True, check=True)
    return list(map(json.loads, (folder / "values.jsonl").read_text().splitlines()))


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("kind", KINDS)
def test_a_cheap_run_gives_what_python_gives(desk, tmp_path_factory, kind, seed):
    rng = random.Random(f"{kind} {seed}")
    start, statements, values = KINDS[kind]
    script = start + generated(rng, statements, 14)
    digits = [match.start() for match in re.finditer(r"\b[1-9]\b", script) if match.start() > len(start)]
    ends = [match.end() for match in re.finditer(r"\n(?! )", script) if match.end() >= len(start)]
    edits = [[Splice(0, place, place + 1, str(rng.randint(1, 9)))] for place in rng.sample(digits, min(3, len(digits)))]
    edits += [[Splice(0, place, place, generated(rng, statements, 2))] for place in rng.sample(ends, 5)]
    expected = by_hand(tmp_path_factory.mktemp("by-hand"), [apply([script], each)[0] for each in edits], values)

    questions = [{"id": f"q{n}", "type": "number", "prompt": "P", "abs": 1, "value": v} for n, v in enumerate(values)]
    desk.write("bank.yaml", json.dumps({"reference": "ref.py", "questions": questions}))
    desk.write("ref.py", script)
    desk.write("table.csv", TABLE)
    builder, compared = Assignment("bank.yaml", runner=Runner(jobs=1)).builder, 0
    for wanted in [range(len(values)), *([n] for n in rng.sample(range(len(values)), 3))]:
        trials = builder.try_changes({}, edits, questions=[f"q{n}" for n in wanted])
        for edit, trial, right in zip(edits, trials, expected, strict=True):
            if right is not None:
                assert trial.values == {f"q{n}": right[n] for n in wanted}, apply([script], edit)[0]
                compared += 1
    assert compared >= 2 * len(edits)


@pytest.mark.parametrize("seed", range(10))
def test_leaving_statements_out_changes_no_wanted_value(desk, seed):
    """Without libraries, thousands of scripts can be tried in this process."""
    rng, (start, statements, values) = random.Random(seed), KINDS["plain"]
    left_out = 0
    for _ in range(25 * SEEDS):
        # With few kinds of statement in each script, fewer names are entangled, and more is left out.
        script, value = start + generated(rng, rng.sample(statements, 5), 10), rng.choice(values)
        tree, whole, sliced = ast.parse(script), {}, {}
        keep_needed(tree, [value], set())
        left_out += len(ast.parse(script).body) - len(tree.body)
        exec(script, whole)
        exec(compile(tree, "sliced", "exec"), sliced)
        assert eval(value, sliced) == eval(value, whole), f"{script}\n{value}"
    assert left_out > 100 * SEEDS


def test_only_what_a_value_needs_is_run():
    script = """
import pandas as pd
from sklearn.linear_model import Ridge
df = pd.read_csv("a.csv")
df["x"] = df["x"].fillna(0)
print(df.describe())
def error(alpha):
    model = Ridge(alpha=alpha)
    model.fit(df[["x"]], df.y)
    return model.score(df[["x"]], df.y)
first = error(1)
errors = []
for alpha in (2, 3):
    errors.append(error(alpha))
second = max(errors)
"""
    for value, expected in {"first": [2, 3, 4, 5, 7, 11], "second": [2, 3, 4, 5, 7, 12, 13, 15]}.items():
        tree = ast.parse(script)
        keep_needed(tree, [value], set())
        assert [statement.lineno for statement in tree.body] == expected


@pytest.mark.parametrize("ask", ["database.total('select sum from rows')", "database.total(query)"])
def test_a_variable_that_only_a_query_names_is_kept(desk, ask):
    desk.write("database.py", "import sys\ndef total(query): return sum(sys._getframe(1).f_globals[query.split()[-1]])")
    script = f"""
        import database
        k = 2
        query = 'select sum from rows'
        rows = [1, 2, 3, 4, 50]
        open('raw.txt', 'w').write(str(rows))
        rows = [row for row in rows if row < 10]
        x = {ask} * k
        """
    one_question(desk, script, top="mistakes: [{id: m, replace: k = 2, with: k = 3}]")
    assert Assignment("bank.yaml").key().causes[0].values == {"x": 30}


@pytest.mark.usefixtures("either_way")
def test_a_fit_is_remembered_for_mistakes_alone(desk):
    script = """
        import sys
        from sklearn.linear_model import Ridge
        fits = []
        sys.setprofile(lambda frame, event, _: frame.f_code.co_name == "_ridge_regression" and fits.append(event))
        slope = Ridge().fit([[0], [1]], [0, 1]).coef_[0]
        sys.setprofile(None)
        x = fits.count("call") * 100 + 0
        """
    mistakes = [{"id": f"m{n}", "replace": "+ 0", "with": f"+ {n}"} for n in (1, 2)]
    mistakes += [{"id": f"h{n}", "replace": "+ 0", "with": f"+ {n}", "harmless": True} for n in (3, 4)]
    one_question(desk, script, "x - 0 * slope", f"mistakes: {json.dumps(mistakes)}")
    key = Assignment("bank.yaml", runner=Runner(jobs=1)).key()
    assert [cause.values["x"] for cause in key.causes] == [101, 2]
    assert key.accepted["x"] == [100, 103, 104]
