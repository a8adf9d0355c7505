# Took the ROC curve for a learning curve, and left the open question.
student: sample-learning-curve
answers:
  roc_curve: B
  matrix: [[140, 10], [20, 30]]
  precision: 0.8
  recall: 0.75
  f1: 0.18
  recall_name: recall
  auc_by_hand: 0.83
  lower_threshold: [A, C, E]
  costs: D
  leakage: [B, D, E]
