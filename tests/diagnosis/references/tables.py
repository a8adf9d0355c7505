"""Questions about a table, with no model."""

import pandas as pd

plants = pd.read_csv("plants.csv")
soils = pd.DataFrame({"soil": ["clay", "sand"], "price": [3.5, 2.0]})

tall = plants[(plants.height > 20) & (plants.warmth >= 15)]
kinds = plants.drop_duplicates(["soil", "light"])
priced = plants.merge(soils, on="soil", how="left")
by_soil = plants.groupby("soil").height.mean()
plants = plants.sort_values("seed_mass")
lightest = plants.head(5).height.sum()
gaps = plants[["water", "warmth"]].isna().sum(axis=1).max()
share = plants.light.value_counts(normalize=True).iloc[0] * 100

answers = [
    len(tall),
    kinds.height.mean(),
    len(priced),
    by_soil.max(),
    lightest,
    gaps,
    share,
    plants.soil.nunique(),
    plants.water.median(),
    plants.height.quantile(0.3),
    plants.height.std(),
]
