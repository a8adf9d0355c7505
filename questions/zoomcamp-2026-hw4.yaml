title: "ML Zoomcamp 2026, homework 4: evaluation"
instructions: |
  This is homework 4 of [Machine Learning Zoomcamp](https://github.com/DataTalksClub/machine-learning-zoomcamp)
  2026, reworded. The task, its options and its data are by DataTalks.Club.

  Each row of `course_lead_scoring_2026.csv` is a sales lead, and `converted` says whether they signed up. That
  is the target; the other eight columns are the features.

  1. **Prepare.** Where a category is missing, put `"NA"`. Where a number is missing, put `0`. Leave the
     numbers unscaled.
  2. **Split** twice with `train_test_split` and `random_state=1`: `test_size=0.2` takes the test rows from the
     whole file, then `test_size=0.25` takes the validation rows from what is left.
  3. **Scan the features.** Treat each numeric feature as if it were a prediction, and compute its AUC on the
     training rows. Negate a feature whose AUC is under 0.5, and compute it again.
  4. **Fit.** One-hot encode with `DictVectorizer(sparse=False)`, fitted on the training rows only. Train
     `LogisticRegression(solver="liblinear", C=1.0, max_iter=1000)` on all eight features, and predict the
     validation rows' probabilities of converting.
  5. **Sweep the threshold** over 0, 0.01, 0.02 and so on up to 1, flagging a lead whose probability is `>=` the
     threshold. At each, compute precision, recall and F1 on the validation rows.
  6. **Cross-validate** that model on everything but the test rows, in the order in which the first split
     returned them. Use `KFold(n_splits=5, shuffle=True, random_state=1)`, take each fold's AUC, and measure
     their spread with `np.std`.
  7. **Tune.** Do step 6 for each `C` of 0.000001, 0.001 and 1.

  Followed exactly, these steps lead to one of the options in every question. If your number is not among them,
  look for the step that you did differently.
files: [leads]
reference: ../reference/lead_scoring.py
mistakes: ../reference/lead_scoring.mistakes.yaml
data:
  leads:
    url: https://raw.githubusercontent.com/DataTalksClub/machine-learning-zoomcamp/main/cohorts/2026/data/course_lead_scoring_2026.csv
    sha256: 2d9da196bdefd2a45aa0a17ca21c19f06a5d9d56af628be1f04bbb3531cc12e9

questions:
  - id: best_feature
    type: choice
    prompt: Used alone as a score, which numeric feature reaches the highest AUC?
    options: [lead_score, number_of_courses_viewed, interaction_count, annual_income]
    value: best_feature
    explanation: >-
      AUC looks only at the order of the scores, so a raw column needs no model and no scaling to have one.
      That makes it a quick first look at which features carry a signal.

  - id: val_auc
    type: choice
    prompt: What AUC does the model reach on the validation rows, at three decimal places?
    options: [0.532, 0.632, 0.732, 0.832]
    value: val_auc
    explanation: |
      This is lower than the best single feature's AUC, which should make you suspicious. Income is thousands
      of times larger than the other columns, and liblinear stops before it has made much use of them. Outside
      this homework, scale the features.

      ![The model's ROC curve on the validation rows, and the diagonal that guessing gives](figure:roc)

  - id: crossing
    type: choice
    prompt: >-
      At which threshold is the gap between precision and recall smallest? Ignore thresholds at which both
      are 0.
    options: [0.43, 0.63, 0.73, 0.83]
    value: crossing
    explanation: |
      Both divide the same count of true positives: one by the leads flagged, the other by the leads who
      converted. They meet where those two are equally many. The answer is the threshold, along the bottom of
      the plot, and not the height at which the curves cross.

      ![Precision and recall at each threshold, with a line where they cross](figure:precision-recall)

  - id: f1_threshold
    type: choice
    prompt: Which threshold gives the highest F1?
    options: [0.21, 0.41, 0.61, 0.81]
    value: f1_threshold
    explanation: >-
      The peak of $F_1 = \frac{2PR}{P + R}$ lies below the crossing. More than half of these leads convert, so
      flagging generously keeps precision tolerable while recall comes close to 1.

  - id: cv_std
    type: choice
    prompt: With `C=1`, what is the standard deviation of the AUC over the five folds?
    options: [0.001, 0.007, 0.013, 0.060]
    value: cv_std
    explanation: >-
      It shows how far the AUC moves when only the held-out rows change. Keep it in mind as a yardstick for the
      next question, where the means of three models are compared.

  - id: best_c
    type: choice
    prompt: >-
      Which C has the highest mean AUC, rounded to three decimal places? Break a tie by the lower standard
      deviation, and after that by the smaller C.
    options: [0.000001, 0.001, 1]
    value: best_c
    explanation: |
      C is the inverse of the penalty on the weights. The smallest value leaves a model that ranks little better
      than income alone. The order of the other two says more about where liblinear stops on unscaled columns
      than about overfitting.

      ![The mean AUC of five folds for each C, with its standard deviation](figure:auc-by-c)
