# Each mistake is an edit to lead_scoring.py. Students may read `say:` before the answers are out.

# Preparing

- id: mean_fill
  title: Missing numbers filled with the mean
  replace: fillna(0)
  with: fillna(df[numeric].mean())
  say: >-
    The mean is often the better filler, but this task asks for zero, and every later number depends on it.
    Use `fillna(0)` on the numeric columns.

- id: text_zero_fill
  title: Missing numbers filled with text
  edits:
    - replace: df[numeric].fillna(0)
      with: df[numeric].astype(object).fillna("0.0")
    # What a DictVectorizer makes of it: the number, and a new category for the text.
    - replace: pd.get_dummies(df[categorical + numeric], prefix_sep="=")
      with: >-
        pd.get_dummies(df[categorical], prefix_sep="=").join(df[numeric].astype(float)).join(
        (df[numeric] == "0.0").loc[:, lambda filled: filled.any()].add_suffix("=0.0"))
  say: >-
    In quotes, the filler is a string, and `DictVectorizer` turns a string into a category: the model gets an
    extra column for "was missing". Fill with the number, without quotes.

- id: numeric_only
  title: The categorical columns were left out
  common: true
  replace: df[categorical +
  with: df[[] +
  say: >-
    The model saw only the numeric columns. This usually comes from choosing columns by `dtype == "object"`,
    which finds nothing now that pandas gives text its own `str` type. List the categorical columns by name,
    and print the vectorizer's feature names to be sure.

- id: target_as_feature
  title: The target is among the features
  common: true
  unstable: true  # With the classes separable, where liblinear stops depends on the CPU.
  replace: numeric], prefix_sep
  with: numeric + ["converted"]], prefix_sep
  say: >-
    The column to predict was also given to the model, which can then read the answer off its input. A score
    that looks too good usually is. Drop the target before you build the feature matrix.

- id: scaled_features
  title: The features were standardised
  edits:
    - replace: from sklearn import metrics, model_selection
      with: from sklearn import metrics, model_selection, preprocessing
    - replace: X[fit_rows], X[rows]
      with: map(preprocessing.StandardScaler().fit(X[fit_rows]).transform, (X[fit_rows], X[rows]))
  say: >-
    Scaling is good practice for a regularised model, and you should do it in your own projects. This task
    leaves the columns as they are, so remove the scaler.

# Splitting

- id: split_60_40
  title: The rows were split in another order
  common: true
  replace: |-
    full_train, test = split(everyone, 0.2)
    train, val = split(full_train, 0.25)
  with: |-
    train, rest = split(everyone, 0.4)
    val, test = split(rest, 0.5)
    full_train = np.concatenate([train, val])
  say: >-
    Setting 40% aside and halving it gives parts of the right sizes, but with other rows in them. Take the
    test set first, then take the validation set out of what remains.

- id: val_size_20
  title: The validation set is too small
  replace: split(full_train, 0.25)
  with: split(full_train, 0.2)
  say: >-
    The second split acts on the 80% that the first one left. To get a fifth of all rows, it has to take a
    quarter of those: use `test_size=0.25` there.

- id: split_seed_42
  title: Another seed for the split
  replace: test_size=share, random_state=seed
  with: test_size=share, random_state=42
  say: >-
    With `random_state=42`, other rows land in each part. Use the seed from the instructions in both calls of
    `train_test_split`.

- id: stratified_split
  title: The split was stratified
  replace: train_test_split(rows,
  with: train_test_split(rows, stratify=y[rows],
  say: >-
    `stratify=` is a sound habit, but it picks other rows than the plain split that this task describes.
    Leave it out of both calls.

- id: scored_on_test
  title: Scored on the test set
  replace: train, val = split(full_train, 0.25)
  with: train, val = split(full_train, 0.25)[0], test
  say: >-
    The model was evaluated on the test rows. Those are kept for one last check; once you choose a threshold
    on them, they no longer give an honest one. Predict on the validation rows.

# The feature scan

- id: target_in_scan
  title: The target was scanned as a feature
  replace: "for column in numeric:"
  with: 'for column in [*numeric, "converted"]:'
  say: >-
    The target is a numeric column too, and it predicts itself perfectly. Take it out of the list before you
    compare the features.

- id: scan_on_full_train
  title: Features scanned on training and validation rows
  replace: df.iloc[train]
  with: df.iloc[full_train]
  say: >-
    The single-feature AUCs were computed before the validation rows were set aside. Use the training rows
    alone, so that validation stays a fair check of whatever you choose.

# Model and metric

- id: lbfgs
  title: Default solver instead of liblinear
  common: true
  unstable: true
  replace: 'solver="liblinear", '
  with: ""
  say: >-
    Without `solver="liblinear"`, scikit-learn falls back on lbfgs. Income is in the tens of thousands and
    the other columns are small, so the two solvers stop at different models; lbfgs may also have shown you a
    `ConvergenceWarning`. Pass `solver="liblinear"` to every `LogisticRegression`, including the one inside
    the cross-validation loop.

- id: hard_labels
  title: AUC from predicted classes, not probabilities
  common: true
  replace: area_under_roc(y[rows], probabilities)
  with: area_under_roc(y[rows], probabilities > 0.5)
  say: >-
    `predict` gives only yes or no, which leaves the ROC curve a single corner. AUC measures how well the
    scores rank the leads, so give `roc_auc_score` the output of `predict_proba(X)[:, 1]`.

- id: zero_crossing
  title: Precision and recall "meet" where both are zero
  replace: np.where(both_zero, np.inf, np.abs(precision - recall))
  with: np.abs(precision - recall)
  say: >-
    Above the highest score nobody is flagged, so precision and recall are both zero and their gap is too.
    Leave those thresholds out before you look for the smallest gap.

# Cross-validation

- id: fold_seed_42
  title: Another seed for the folds
  replace: shuffle=True, random_state=seed
  with: shuffle=True, random_state=42
  say: >-
    `KFold` with `random_state=42` deals the rows into other folds. The mean barely moves, but the spread of
    five numbers does. Use the seed from the instructions.

- id: no_shuffle
  title: The folds were not shuffled
  replace: ", shuffle=True, random_state=seed"
  with: ""
  say: >-
    By default `KFold` cuts the rows into blocks as they come, and so does `cv=5`. Pass `shuffle=True` and
    the seed from the instructions.

- id: stratified_folds
  title: Stratified folds
  replace: model_selection.KFold
  with: model_selection.StratifiedKFold
  say: >-
    `StratifiedKFold` keeps the class balance in each fold, so its folds hold other rows. This task asks for
    plain `KFold`.

- id: cv_on_all_rows
  title: Cross-validated on all rows
  replace: pool = full_train
  with: pool = everyone
  say: >-
    The folds included the test rows, which then help to choose C and can no longer judge the choice.
    Cross-validate on the training and validation rows together.

- id: cv_on_train
  title: Cross-validated on the training rows alone
  replace: pool = full_train
  with: pool = train
  say: >-
    Cross-validation makes its own validation sets, so the one that you set aside goes back in. Use all the
    rows that are not test rows, as the first split returned them.

- id: sample_std
  title: Sample standard deviation
  common: true
  replace: np.std(scores)
  with: np.std(scores, ddof=1)
  say: >-
    pandas' `.std()` and `statistics.stdev` divide by one less than the number of values. With five folds
    that makes the result about 12% larger. Use `np.std`.

- id: doubled_std
  title: Twice the standard deviation
  replace: np.std(scores)
  with: 2 * np.std(scores)
  say: >-
    Many examples print the mean with twice the standard deviation, as a rough interval. Here, report the
    standard deviation itself.

# Tuning

- id: scores_not_reset
  title: One list of scores across all values of C
  common: true
  replace: summarise(aucs[C])
  with: summarise([score for earlier in aucs if earlier <= C for score in aucs[earlier]])
  say: >-
    The list of fold scores was created once, so each C is averaged together with all those before it. Start
    a new list inside the loop over C.

- id: c_not_passed
  title: C never reaches the model
  replace: predict(fit, held, C)
  with: predict(fit, held, 1.0)
  say: >-
    Every C gave the same scores, because the loop's variable is not used. Pass it on, through any function
    of your own, as `LogisticRegression(C=C, ...)`.

# Other orders of the feature columns. They are as right as the sorted one, and they show how far lbfgs,
# which stops before it converges, moves with rounding.

- id: column_order_1
  harmless: true
  replace: sort_index(axis=1)
  with: sample(frac=1, axis=1, random_state=1)

- id: column_order_2
  harmless: true
  replace: sort_index(axis=1)
  with: sample(frac=1, axis=1, random_state=2)

- id: column_order_3
  harmless: true
  replace: sort_index(axis=1)
  with: sample(frac=1, axis=1, random_state=3)

- id: column_order_4
  harmless: true
  replace: sort_index(axis=1)
  with: sample(frac=1, axis=1, random_state=4)

- id: column_order_5
  harmless: true
  replace: sort_index(axis=1)
  with: sample(frac=1, axis=1, random_state=5)

- id: column_order_6
  harmless: true
  replace: sort_index(axis=1)
  with: sample(frac=1, axis=1, random_state=6)

- id: column_order_7
  harmless: true
  replace: sort_index(axis=1)
  with: sample(frac=1, axis=1, random_state=7)
