# Followed the instructions, and gives only the six answers that carry points.
student: sample-right
answers:
  best_feature: lead_score
  val_auc: 0.697
  crossing: 0.58
  f1_threshold: 0.50
  cv_std: 0.020
  best_c: 0.001
