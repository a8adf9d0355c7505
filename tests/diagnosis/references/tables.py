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
bands = pd.cut(plants.warmth, [0, 14, 19, 40]).value_counts(sort=False)
tall_share = len(tall) / len(plants)
summary = plants.groupby(["soil", "light"]).height.agg(["count", "mean", "sum"])
leader = summary.sort_values("sum", ascending=False).iloc[0]

answers = [
    bands.iloc[1],
    tall_share,
    leader["mean"],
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
