"""Ridge regression in NumPy, with helper functions."""

import numpy as np
import pandas as pd

inputs = ["water", "warmth", "seed_mass"]
plants = pd.read_csv("plants.csv")


def divide(table, seed):
    order = np.arange(len(table))
    np.random.seed(seed)
    np.random.shuffle(order)
    held = int(0.2 * len(table))
    shuffled = table.iloc[order]
    return shuffled.iloc[: -2 * held], shuffled.iloc[-2 * held : -held], shuffled.iloc[-held:]


def error(fitted_on, scored_on, gap, penalty=0):
    known = np.column_stack([np.ones(len(fitted_on)), fitted_on[inputs].fillna(gap).values])
    heights = fitted_on["height"].values
    gram = known.T @ known + penalty * np.eye(4)
    weights = np.linalg.inv(gram) @ known.T @ heights
    guesses = weights[0] + scored_on[inputs].fillna(gap).values @ weights[1:]
    return rms(scored_on["height"].values, guesses)


def rms(true, guessed):
    return np.sqrt(np.mean((true - guessed) ** 2))


learn, check, final = divide(plants, 7)
usual = learn.water.mean()
with_zero, with_mean = error(learn, check, 0), error(learn, check, usual)

errors = []
for seed in range(4):
    learn, check, final = divide(plants, seed)
    errors.append(error(learn, check, 0))

learn, check, final = divide(plants, 5)
last = error(pd.concat([learn, check]), final, 0, penalty=2)

answers = [usual, with_zero, with_mean, errors[1], np.std(errors), last]
