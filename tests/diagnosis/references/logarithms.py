"""One split, and a target with a long tail."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_absolute_error
from sklearn.model_selection import train_test_split

table = pd.read_csv("plants.csv").fillna({"water": 0})
features = table[["water", "warmth"]]
growth = np.log1p(table.height)
train_x, test_x, train_y, test_y = train_test_split(features, growth, test_size=0.25, random_state=0)
line = LinearRegression().fit(train_x, train_y)
on_all_rows = LinearRegression().fit(features, growth).score(features, growth)

answers = [on_all_rows, line.coef_[0], mean_absolute_error(np.expm1(test_y), np.expm1(line.predict(test_x)))]
