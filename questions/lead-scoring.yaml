title: Evaluating a lead-scoring model
instructions: |
  An online school wants to know which of its leads will sign up. You will fit a classifier and find out how
  good it is. The target is `converted`; the other eight columns are the features.

  1. **Prepare.** Fill missing categories with `"NA"` and missing numbers with `0`. Do not scale anything.
  2. **Split.** Take the test set with `train_test_split(df, test_size=0.2, random_state=1)`. From the rest,
     take the validation set with `test_size=0.25, random_state=1`.
  3. **Scan the features.** On the training rows, use each numeric feature as a score and compute its AUC.
     If that is under 0.5, invert the feature.
  4. **Fit.** Encode all eight features with a `DictVectorizer(sparse=False)` fitted on the training rows.
     Fit `LogisticRegression(solver="liblinear", C=1.0, max_iter=1000)`, and predict probabilities for the
     validation rows.
  5. **Sweep the threshold** from 0 to 1 in steps of 0.01. A lead is flagged when its probability is `>=`
     the threshold. Compute precision, recall and F1 at each.
  6. **Cross-validate** on the training and validation rows together, in the order in which the first split
     returned them. Use `KFold(n_splits=5, shuffle=True, random_state=1)`, and `np.std` for the spread.
  7. **Tune.** Repeat step 6 with `C` at 0.000001, 0.001 and 1.

  Six answers carry a point each. The rest is optional working: if something went wrong, it lets us tell
  you what. More digits than asked for help too.

  *After homework 4 of ML Zoomcamp 2026, by DataTalks.Club.*
files: [leads]
reference: ../reference/lead_scoring.py
mistakes: ../reference/lead_scoring.mistakes.yaml
data:
  leads: ../reference/data/leads.csv

questions:
  - id: best_feature
    type: choice
    prompt: Which numeric feature has the highest AUC on its own?
    options: [lead_score, number_of_courses_viewed, interaction_count, annual_income]
    value: best_feature
    explanation: >-
      AUC needs only a ranking, so any numeric column can stand in for a model. It is the chance that a lead
      who converted has a higher value than one who did not, whatever the column's units.

  - id: auc_annual_income
    type: number
    prompt: What is the AUC of `annual_income`?
    value: feature_auc["annual_income"]
    decimals: 3
    points: 0

  - id: auc_number_of_courses_viewed
    type: number
    prompt: What is the AUC of `number_of_courses_viewed`?
    value: feature_auc["number_of_courses_viewed"]
    decimals: 3
    points: 0

  - id: auc_interaction_count
    type: number
    prompt: What is the AUC of `interaction_count`?
    value: feature_auc["interaction_count"]
    decimals: 3
    points: 0

  - id: auc_lead_score
    type: number
    prompt: What is the AUC of `lead_score`?
    value: feature_auc["lead_score"]
    decimals: 3
    points: 0

  - id: val_auc
    type: number
    prompt: What is the model's AUC on the validation rows?
    value: val_auc
    decimals: 3
    explanation: |
      The model has all eight features and still ranks worse than the best of them alone. Unscaled income
      dominates liblinear's stopping rule, so it stops long before the other weights have grown. Scaling
      would cure that.

      ![The ROC curve on the validation rows, above the diagonal of chance](figure:roc)

      Fitting the vectorizer on all rows gives the same number here, because every category occurs in the
      training rows. It is still a leak: with a scaler or an imputer, it would flatter the score.

  - id: crossing
    type: number
    prompt: >-
      At which threshold are precision and recall closest? Leave out thresholds at which both are 0.
    value: crossing
    decimals: 2
    explanation: |
      Raising the threshold flags fewer leads: recall can only fall, and precision tends to rise. They are
      equal when the model flags exactly as many leads as really converted.

      ![Precision rises and recall falls as the threshold grows](figure:precision-recall)

  - id: f1_threshold
    type: number
    prompt: At which threshold is F1 highest?
    value: f1_threshold
    decimals: 2
    explanation: >-
      $F_1 = \frac{2PR}{P + R}$ need not peak where the curves cross. When most leads convert, a lower
      threshold gains much recall for little precision.

  - id: f1
    type: number
    prompt: What is that highest F1?
    value: f1_scores.max()
    decimals: 3
    points: 0

  - id: cv_mean
    type: number
    prompt: What is the mean of the five folds' AUCs, with `C=1`?
    value: cv_mean
    decimals: 3
    points: 0

  - id: cv_std
    type: number
    prompt: What is the standard deviation of the five folds' AUCs, with `C=1`?
    value: cv_std
    decimals: 3
    explanation: >-
      This is how much the score depends on which rows were held out. Two models whose AUCs differ by less
      than this have not been told apart.

  - id: mean_c_small
    type: number
    prompt: What is the mean AUC with `C=0.000001`?
    value: means[0.000001]
    decimals: 3
    points: 0

  - id: std_c_small
    type: number
    prompt: What is the standard deviation with `C=0.000001`?
    value: stds[0.000001]
    decimals: 3
    points: 0

  - id: mean_c_medium
    type: number
    prompt: What is the mean AUC with `C=0.001`?
    value: means[0.001]
    decimals: 3
    points: 0

  - id: std_c_medium
    type: number
    prompt: What is the standard deviation with `C=0.001`?
    value: stds[0.001]
    decimals: 3
    points: 0

  - id: mean_c_large
    type: number
    prompt: What is the mean AUC with `C=1`, in the loop over C?
    value: means[1]
    decimals: 3
    points: 0

  - id: std_c_large
    type: number
    prompt: What is the standard deviation with `C=1`, in the loop over C?
    value: stds[1]
    decimals: 3
    points: 0

  - id: best_c
    type: choice
    prompt: >-
      Which C gives the best mean AUC, at three decimal places? On a tie, take the lowest standard deviation,
      and then the smallest C.
    options: [0.000001, 0.001, 1]
    value: best_c
    explanation: |
      A smaller C is a stronger penalty on the weights. With too strong a one, only income is large enough
      to have a say, and the model ranks no better than income does.

      ![Mean AUC and its spread for each of the three values of C](figure:auc-by-c)
