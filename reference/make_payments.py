"""Writes data/payments.csv: 1,500 invented card payments, some of them fraud. Run it from this folder."""

import numpy as np
import pandas as pd

ROWS = 1500
rng = np.random.default_rng(1)

payments = pd.DataFrame(
    {
        "amount": rng.lognormal(3.8, 0.8, ROWS).round(2),
        "hour": rng.integers(0, 24, ROWS),
        "km_from_home": rng.exponential(25, ROWS).round(1),
        "payments_today": rng.poisson(2, ROWS),
        "online": rng.binomial(1, 0.4, ROWS),
        # These three say nothing about fraud. They give a deep tree something to memorise.
        "card_age_days": rng.integers(1, 1500, ROWS),
        "customer_age": rng.integers(18, 85, ROWS),
        "basket_size": 1 + rng.poisson(4, ROWS),
    }
)
log_odds = (
    -4.8
    + 0.007 * payments.amount
    + 0.025 * payments.km_from_home
    + 0.4 * payments.payments_today
    + 1.1 * payments.online
    + 0.8 * (payments.hour < 6)
)
payments["fraud"] = (rng.random(ROWS) < 1 / (1 + np.exp(-log_odds))).astype(int)

payments.to_csv("data/payments.csv", index=False)
