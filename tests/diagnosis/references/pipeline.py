"""Pipelines, with the features and the target split side by side."""

import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import cross_val_score
from sklearn.model_selection import train_test_split as tts
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, StandardScaler
from sklearn.tree import DecisionTreeRegressor

SEED = 4
data = pd.read_csv("plants.csv").dropna(subset=["soil"])
X, y = data.drop(columns=["bloomed", "height"]), data["bloomed"]
X_train, X_test, y_train, y_test = tts(X, y, test_size=0.3, random_state=SEED, stratify=y)

numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
columns = ColumnTransformer(
    [("n", numbers, ["water", "warmth", "seed_mass"]), ("c", OneHotEncoder(), ["soil", "light"])]
)
classifier = make_pipeline(columns, LogisticRegression(C=0.3)).fit(X_train, y_train)
predicted = classifier.predict(X_test)
precision = metrics.precision_score(y_test, predicted)
loss = metrics.log_loss(y_test, classifier.predict_proba(X_test)[:, 1])
folds = cross_val_score(classifier, X_train, y_train, cv=3, scoring="roc_auc")

complete = data.dropna()
A, b = complete[["water", "warmth", "seed_mass"]], np.log1p(complete["height"])
A_train, A_test, b_train, b_test = tts(A, b, test_size=0.3, random_state=SEED)
tree = DecisionTreeRegressor(max_depth=4, max_features=2, random_state=SEED).fit(A_train, b_train)
tree_error = metrics.mean_squared_error(b_test, tree.predict(A_test))
scaler, squares = StandardScaler(), PolynomialFeatures(degree=2)
ridge = Ridge(alpha=5).fit(squares.fit_transform(scaler.fit_transform(A_train)), b_train)
r2 = metrics.r2_score(b_test, ridge.predict(squares.transform(scaler.transform(A_test))))

answers = [precision, loss, folds.mean(), tree_error, r2]
