"""Why accuracy misleads when fraud is rare: a majority baseline against a weighted logistic regression."""

from sklearn import metrics
from sklearn.datasets import make_classification
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

seed = 7
FRAUD = 1

X, y = make_classification(n_samples=5000, n_features=10, n_informative=5, weights=[0.97], flip_y=0, random_state=seed)
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.3, stratify=y, random_state=seed)


def evaluate(model):
    """Fit on the training rows, and measure on the test rows."""
    model.fit(X_train, y_train)
    actual, predicted = y_test, model.predict(X_test)
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(actual, predicted, zero_division=0)
    return {
        "matrix": metrics.confusion_matrix(actual, predicted),
        "accuracy": metrics.accuracy_score(actual, predicted),
        "precision": precision[FRAUD],
        "recall": recall[FRAUD],
        "f1": f1[FRAUD],
        "macro_f1": metrics.f1_score(actual, predicted, average="macro"),
        "weighted_f1": metrics.f1_score(actual, predicted, average="weighted"),
    }


baseline = evaluate(DummyClassifier(strategy="most_frequent"))
logistic = evaluate(LogisticRegression(class_weight="balanced", max_iter=1000))

for name, scores in {"Always legitimate": baseline, "Logistic regression": logistic}.items():
    print(name, scores["matrix"], sep="\n")
    print(", ".join(f"{metric} {score:.3f}" for metric, score in scores.items() if metric != "matrix"))
