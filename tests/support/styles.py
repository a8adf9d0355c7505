"""References in several styles on one made-up table of plants, each with a bank that asks for all of its answers."""

import ast
import json
from pathlib import Path

import numpy as np
import pandas as pd

FOLDER = Path(__file__).parents[1] / "diagnosis" / "references"
STYLES = sorted(path.stem for path in FOLDER.glob("*.py"))


def plants(count=203):
    rng = np.random.default_rng(5)
    water, warmth = rng.gamma(4, 25, count).round(1), rng.normal(17, 4, count).round()
    seed_mass = rng.lognormal(9, 0.5, count).round()
    soil, light = rng.choice(["clay", "loam", "sand"], count), rng.choice(["sun", "shade"], count)
    vigour = water / 60 - (warmth - 17) / 6 + (soil == "loam") + (light == "sun") / 4
    table = pd.DataFrame({"soil": soil, "light": light, "water": water, "warmth": warmth, "seed_mass": seed_mass})
    table["height"] = np.exp(2.3 + vigour / 4 + rng.normal(0, 0.2, count)).round(2)
    table["bloomed"] = (vigour + rng.normal(0, 1, count) > 2.2).astype(int)
    for name in ("water", "soil"):
        table.loc[rng.random(count) < 0.08, name] = None
    return table


def write_homework(folder, style, decimals=4, change=str, **settings):
    """Returns the bank's path. Its questions are a0, a1 and so on. `change` rewrites both the code and the data."""
    folder.mkdir(parents=True, exist_ok=True)
    *_, last = ast.parse(source := change((FOLDER / f"{style}.py").read_text())).body
    (folder / "reference.py").write_text("\n".join(source.split("\n")[: last.lineno - 1]))
    (folder / "plants.csv").write_text(change(plants().to_csv(index=False)))
    questions = [
        {
            "id": f"a{number}",
            "type": "number",
            "prompt": f"Value {number}?",
            "value": ast.unparse(value),
            "decimals": decimals,
        }
        for number, value in enumerate(last.value.elts)
    ]
    (folder / "bank.yaml").write_text(json.dumps({"reference": "reference.py", "questions": questions, **settings}))
    return folder / "bank.yaml"
