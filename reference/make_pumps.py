"""Writes data/pumps.csv: 2,000 invented pump inspections, few of them before a failure. Run it from this folder."""

import numpy as np
import pandas as pd

ROWS = 2000
rng = np.random.default_rng(31)

# Wear is never measured. Each sensor sees it through its own noise, and pressure not at all.
wear = rng.normal(size=ROWS)
SENSITIVITY = {"vibration": 0.75, "temperature": 0.6, "noise": 0.45, "flow": -0.5, "pressure": 0}

# Readings are in standard deviations from the usual, so no solver has trouble with them.
pumps = pd.DataFrame(
    {sensor: share * wear + np.sqrt(1 - share**2) * rng.normal(size=ROWS) for sensor, share in SENSITIVITY.items()}
)
log_odds = -4.3 + 1.9 * wear
pumps["failed"] = (rng.random(ROWS) < 1 / (1 + np.exp(-log_odds))).astype(int)

pumps.to_csv("data/pumps.csv", index=False, float_format="%.2f")
