"""Classification, as a notebook does it: top to bottom, with names used again and again."""

import numpy as np
import pandas as pd
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, roc_auc_score
from sklearn.model_selection import KFold, train_test_split

df = pd.read_csv("plants.csv")
words = ["soil", "light"]
amounts = ["water", "warmth", "seed_mass"]
df = df[[*words, *amounts, "bloomed"]]
df[words] = df[words].fillna("NA")
df[amounts] = df[amounts].fillna(0)
link = df[amounts].corr().loc["water", "warmth"]

df_rest, df_test = train_test_split(df, test_size=0.2, random_state=3)
df_train, df_val = train_test_split(df_rest, test_size=0.25, random_state=3)
df_train = df_train.reset_index(drop=True)
df_val = df_val.reset_index(drop=True)
y_train = df_train.bloomed.values
y_val = df_val.bloomed.values
del df_train["bloomed"]
del df_val["bloomed"]

column_aucs = {}
for name in amounts:
    auc = roc_auc_score(y_train, df_train[name])
    if auc < 0.5:
        auc = 1 - auc
    column_aucs[name] = auc

dv = DictVectorizer(sparse=False)
X_train = dv.fit_transform(df_train.to_dict(orient="records"))
X_val = dv.transform(df_val.to_dict(orient="records"))
model = LogisticRegression(solver="liblinear", C=0.5, max_iter=1000)
model.fit(X_train, y_train)
y_pred = model.predict_proba(X_val)[:, 1]
val_auc = roc_auc_score(y_val, y_pred)
accuracy = accuracy_score(y_val, y_pred >= 0.5)

thresholds = np.linspace(0, 1, 101)
gaps = np.array([(y_pred >= t).mean() - y_val.mean() for t in thresholds])
balanced = thresholds[np.abs(gaps).argmin()]

means, spreads = {}, {}
kfold = KFold(n_splits=3, shuffle=True, random_state=3)
for C in [0.001, 1, 10]:
    scores = []
    for train_idx, val_idx in kfold.split(df_rest):
        df_train = df_rest.iloc[train_idx]
        df_val = df_rest.iloc[val_idx]
        X_train = dv.fit_transform(df_train[words + amounts].to_dict(orient="records"))
        X_val = dv.transform(df_val[words + amounts].to_dict(orient="records"))
        model = LogisticRegression(solver="liblinear", C=C, max_iter=1000)
        model.fit(X_train, df_train.bloomed)
        scores.append(roc_auc_score(df_val.bloomed, model.predict_proba(X_val)[:, 1]))
    means[C], spreads[C] = np.mean(scores), np.std(scores)
best_c = max(means, key=lambda C: round(means[C], 1))

answers = [link, column_aucs["warmth"], val_auc, accuracy, balanced, means[1], spreads[10], best_c]
