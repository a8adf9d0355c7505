# Left out class_weight="balanced".
student: sample-no-class-weight
answers:
  baseline_accuracy: 0.970
  baseline_matrix: [[1455, 0], [45, 0]]
  matrix: [[1451, 4], [29, 16]]
  precision: 0.800
  recall: 0.356
  f1: 0.492
  accuracy: 0.978
  macro_f1: 0.741
  weighted_f1: 0.974
  prefers_model: [Accuracy, Recall for fraud, F1 for fraud, Macro F1, Weighted F1]
