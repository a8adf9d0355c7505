# Left out scoring="roc_auc" in the cross-validation.
student: sample-default-scoring
answers:
  deep: [[0.999, 1.000], [0.867, 0.666]]
  shallow: [[0.884, 0.905], [0.869, 0.709]]
  logistic: [[0.870, 0.767], [0.871, 0.756]]
  cv: [[0.869, 0.012], [0.870, 0.004], [0.868, 0.002]]
  better_forest: shallow
  why: >-
    The shallow forest has the higher test AUC and the smaller drop from training to test. The deep one has
    enough leaves to fit accidents of the training rows.
  causes: [A, C, E]
  penalty: B
  folds: [B, C, D]
