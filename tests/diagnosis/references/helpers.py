"""Classification through one helper function, which each question calls."""

import pandas as pd
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

plants = pd.read_csv("plants.csv")
plants["soil"] = plants["soil"].fillna("unknown")
plants["water"] = plants["water"].fillna(0)
rest, final = train_test_split(plants, test_size=0.2, random_state=8)
learn, check = train_test_split(rest, test_size=0.25, random_state=8)


def accuracy(names, C=1.0):
    encoder = DictVectorizer(sparse=False)
    known = encoder.fit_transform(learn[names].to_dict(orient="records"))
    model = LogisticRegression(C=C, max_iter=400).fit(known, learn.bloomed)
    return model.score(encoder.transform(check[names].to_dict(orient="records")), check.bloomed), model.coef_.ravel()


everything = ["soil", "light", "water", "warmth", "seed_mass"]
base, weights = accuracy(everything)
without = [accuracy([each for each in everything if each != name])[0] for name in ("water", "warmth")]
strongest = max(weights[-2:], key=lambda weight: weight)
by_strength = {C: accuracy(everything, C)[0] for C in (0.001, 10)}

answers = [base, weights[0], without[0], without[1], strongest, by_strength[0.001], by_strength[10]]
