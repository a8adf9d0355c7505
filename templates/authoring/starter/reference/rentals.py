"""How many bikes are rented on a warm day? A straight-line fit, checked on later days."""

import numpy as np
import pandas as pd

rentals = "data/rentals.csv"

days = pd.read_csv(rentals).dropna()
train, test = days[days.day <= 30], days[days.day > 30]

slope, intercept = np.polyfit(train.temperature, train.bikes, 1)
errors = test.bikes - (slope * test.temperature + intercept)
rmse = np.sqrt(np.mean(errors**2))

correlations = train[["temperature", "wind", "humidity"]].corrwith(train.bikes)
strongest = correlations.abs().idxmax()

print(f"bikes = {slope:.2f} * temperature + {intercept:.1f}, test RMSE {rmse:.1f}; strongest: {strongest}")
