# Each mistake is an edit to fraud_metrics.py. Students may read `say:` before the answers are out.

- id: no_class_weight
  title: The classes were not weighted
  common: true
  replace: 'class_weight="balanced", '
  with: ""
  say: >-
    By default every row counts the same, so the model does best by seldom raising an alarm. Pass
    `class_weight="balanced"` to `LogisticRegression`.

- id: no_stratify
  title: The split was not stratified
  common: true
  replace: "stratify=y, "
  with: ""
  say: >-
    A plain split picks other rows, and leaves it to luck how many of the few frauds reach the test set. Pass
    `stratify=y` to `train_test_split`.

- id: scored_on_train
  title: Scored on the training rows
  replace: y_test, model.predict(X_test)
  with: y_train, model.predict(X_train)
  say: >-
    The model was measured on the rows that it learnt from, which says little about new ones. Predict on
    `X_test` and compare with `y_test`. As a check, the cells of a confusion matrix should add up to
    `len(y_test)`.

- id: transposed_matrix
  title: The confusion matrix is transposed
  common: true
  replace: confusion_matrix(actual, predicted)
  with: confusion_matrix(predicted, actual)
  say: >-
    False alarms and missed frauds have changed places. Some textbooks put the predictions in the rows, but
    scikit-learn and this task put the truth there. Call `confusion_matrix(y_test, predicted)`, in that order.

- id: precision_for_recall
  title: Precision and recall have changed places
  common: true
  replace: precision, recall, f1, _ =
  with: recall, precision, f1, _ =
  say: >-
    Both count the frauds that were caught. Precision divides them by all that was flagged, and recall by all
    the fraud that there was. If you used scikit-learn, pass the true labels first: the other order swaps
    the two without a warning.

- id: wrong_class
  title: Scores of the legitimate class
  replace: FRAUD = 1
  with: FRAUD = 0
  say: >-
    Each class has a precision, a recall and an F1 of its own, and `classification_report` prints those of
    the legitimate class first. Read the line below that, which is the one for fraud.

- id: macro_for_weighted
  title: The macro average given as the weighted one
  replace: average="weighted"
  with: average="macro"
  say: >-
    The macro average treats the classes alike, and the weighted one counts each by its number of rows. For
    the latter, use `f1_score(..., average="weighted")`.
