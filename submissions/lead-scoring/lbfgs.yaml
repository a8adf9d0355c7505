# Left out solver="liblinear", and shows the working.
student: sample-lbfgs
answers:
  best_feature: lead_score
  auc_annual_income: 0.5926
  auc_number_of_courses_viewed: 0.6729
  auc_interaction_count: 0.6915
  auc_lead_score: 0.7642
  val_auc: 0.8017
  crossing: 0.53
  f1_threshold: 0.39
  f1: 0.7851
  cv_mean: 0.7847
  cv_std: 0.0155
  mean_c_small: 0.5999
  std_c_small: 0.0173
  mean_c_medium: 0.7387
  std_c_medium: 0.0146
  mean_c_large: 0.7847
  std_c_large: 0.0155
  best_c: 1
