"""Tests, intervals and regression, in SciPy and statsmodels."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats

plants = pd.read_csv("plants.csv").dropna()
sunny, shady = plants[plants.light == "sun"].height, plants[plants.light == "shade"].height
welch = stats.ttest_ind(sunny, shady, equal_var=False)
margin = stats.t.ppf(0.975, len(sunny) - 1) * sunny.std() / np.sqrt(len(sunny))
low, high = stats.t.interval(0.95, len(shady) - 1, shady.mean(), stats.sem(shady))
chi2 = stats.chi2_contingency(pd.crosstab(plants.light, plants.bloomed))
at_least_seven = stats.binom.sf(6, 10, 0.4)
line = stats.linregress(plants.water, plants.height)
fitted = sm.OLS(plants.height, sm.add_constant(plants[["water", "warmth"]])).fit()
by_formula = smf.ols("height ~ water * warmth + C(soil)", plants).fit()

answers = [
    welch.pvalue,
    margin,
    low,
    chi2.statistic,
    at_least_seven,
    line.slope,
    fitted.bse["water"],
    by_formula.rsquared,
]
