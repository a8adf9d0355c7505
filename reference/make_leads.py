"""Writes data/leads.csv: 5,000 invented sales leads. Run it from this folder."""

import numpy as np
import pandas as pd

ROWS = 5000
rng = np.random.default_rng(2027)

# What each category adds to a lead's interest in the product.
EFFECTS = {
    "lead_source": {
        "events": 0.2,
        "organic_search": 0.1,
        "paid_ads": -0.5,
        "referral": 0.6,
        "social_media": -0.3,
    },
    "industry": {
        "education": 0.4,
        "finance": 0.1,
        "healthcare": 0,
        "manufacturing": -0.2,
        "retail": -0.3,
        "technology": 0.3,
    },
    "employment_status": {"employed": 0.2, "self_employed": 0.1, "student": -0.1, "unemployed": -0.4},
    "location": {"africa": 0, "asia": 0.05, "europe": 0.1, "north_america": 0.1, "south_america": -0.1},
}

leads = pd.DataFrame({column: rng.choice(list(effects), ROWS) for column, effects in EFFECTS.items()})
interest = rng.normal(size=ROWS) + 0.5 * sum(leads[column].map(effects) for column, effects in EFFECTS.items())

# Income stays in dollars. Beside columns that count to ten, it is what makes the solver matter.
leads["annual_income"] = (56_000 + 5_000 * interest + rng.normal(0, 20_000, ROWS)).clip(9_000).round()
leads["number_of_courses_viewed"] = rng.binomial(6, 1 / (1 + np.exp(0.7 - 0.55 * interest)))
leads["interaction_count"] = rng.poisson(np.exp(1.5 + 0.33 * interest))
leads["lead_score"] = (0.5 + 0.15 * interest + rng.normal(0, 0.11, ROWS)).clip(0.01, 0.99).round(2)
log_odds = 0.35 + 1.6 * interest + (leads.annual_income - 56_000) / 90_000
leads["converted"] = (rng.random(ROWS) < 1 / (1 + np.exp(-log_odds))).astype(int)

for column, share in {**dict.fromkeys(EFFECTS, 0.04), "annual_income": 0.07, "lead_score": 0.01}.items():
    leads.loc[rng.random(ROWS) < share, column] = np.nan

leads.astype({"annual_income": "Int64"}).to_csv("data/leads.csv", index=False)
