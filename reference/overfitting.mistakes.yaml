# Each mistake is an edit to overfitting.py. Students may read `say:` before the answers are out.

- id: plain_kfold
  title: The folds were not stratified
  common: true
  replace: model_selection.StratifiedKFold
  with: model_selection.KFold
  say: >-
    `KFold` ignores the labels, so its folds hold other rows, and some get more of the fraud than others. Use
    `StratifiedKFold`, with the settings from the instructions.

- id: no_shuffle
  title: The folds were not shuffled
  replace: ", shuffle=True, random_state=seed"
  with: ""
  say: >-
    Given only a number of folds, `cross_val_score` stratifies but does not shuffle. Build the
    `StratifiedKFold` yourself, with `shuffle=True` and the seed, and pass it as `cv=`.

- id: cv_on_all_rows
  title: Test rows inside the cross-validation
  common: true
  replace: model, X_train, y_train, cv=folds
  with: model, X, y, cv=folds
  say: >-
    The folds were cut from the whole file. Once the test rows have helped to choose a model, they can no
    longer judge that choice. Give `cross_val_score` the training rows alone.

- id: default_scoring
  title: Cross-validated accuracy instead of AUC
  common: true
  replace: ', scoring="roc_auc"'
  with: ""
  say: >-
    Unless told otherwise, `cross_val_score` measures a classifier's accuracy, which mostly reflects how rare
    fraud is. Pass `scoring="roc_auc"`.

- id: doubled_std
  title: Twice the standard deviation
  replace: np.std(scores)
  with: 2 * np.std(scores)
  say: >-
    The "+/-" in many tutorials is `scores.std() * 2`, meant as a rough interval. This task asks for the
    standard deviation itself, so drop the factor.

- id: sample_std
  title: Sample standard deviation
  replace: np.std(scores)
  with: np.std(scores, ddof=1)
  say: >-
    pandas' `.std()` divides by one less than the number of folds, which gives a slightly larger spread. Use
    `np.std` on the scores.
