# Each mistake is an edit to class_imbalance.py. Students may read `say:` before the answers are out.

- id: resampled_before_split
  title: Resampled before the split
  common: true
  edits:
    - replace: oversample(train), test
      with: "*split(oversample(df))"
    - replace: undersample(train), test
      with: "*split(undersample(df))"
  say: >-
    Rebalancing the whole file also rebalances the test set, and oversampling puts copies of one failure on
    both sides of the split. The scores then describe no real pumps. Split first, and resample only the
    training rows.

- id: resampled_test
  title: The test rows were resampled too
  edits:
    - replace: oversample(train), test
      with: oversample(train), oversample(test)
    - replace: undersample(train), test
      with: undersample(train), undersample(test)
  say: >-
    How many alarms are false depends on how rare failures are, so a rebalanced test set measures a world that
    the model will never meet. Resample the training rows, and score every model on the same untouched
    test rows.

- id: inverted_weights
  title: The weights are the wrong way round
  common: true
  replace: dict(enumerate(weights))
  with: dict(enumerate(weights[::-1]))
  say: >-
    The common class got the large weight, which makes the imbalance worse. A class's own count goes in the
    denominator of its weight, so the rarer class gets the larger one. Check which label each weight belongs
    to, or let `class_weight="balanced"` assign them.

- id: no_stratify
  title: The split was not stratified
  replace: 'stratify=rows["failed"], '
  with: ""
  say: >-
    A plain split picks other rows, and leaves it to luck how many of the few failures reach the test set.
    Pass the `failed` column as `stratify=` to `train_test_split`.

- id: hard_labels
  title: AUC from predicted classes, not probabilities
  common: true
  replace: model.predict_proba(X)[:, 1]
  with: predicted
  say: >-
    `predict` has already applied a threshold, and AUC is meant to look at all thresholds. Give
    `roc_auc_score` the failure column of `predict_proba`.
