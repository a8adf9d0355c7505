# Left out solver="liblinear", and picked the nearest option each time.
student: sample-lbfgs
answers:
  best_feature: lead_score
  val_auc: 0.832
  crossing: 0.63
  f1_threshold: 0.41
  cv_std: 0.013
  best_c: 1
