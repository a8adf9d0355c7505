# Rebalanced the whole file, and split afterwards.
student: sample-resampled-first
answers:
  majority_accuracy: 0.955
  study_recall: 0.19
  study_weights: [0.53, 8.75]
  plain: [0.950, 0.667, 0.065, 0.823]
  oversampled: [0.766, 0.757, 0.784, 0.850]
  undersampled: [0.742, 0.778, 0.677, 0.778]
  weighted: [0.763, 0.137, 0.677, 0.825]
  what_falls: [accuracy, precision]
  same_effect: C
