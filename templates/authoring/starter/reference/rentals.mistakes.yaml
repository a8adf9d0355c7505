# yaml-language-server: $schema=../schemas/mistakes.json
# Each mistake is an edit to rentals.py. The grader makes it, runs the script, and learns what it gives.

- id: zero_fill
  title: Missing values filled with zero
  replace: .dropna()
  with: .fillna(0)
  common: true
  say: A day with no reading is not a day at zero degrees. Drop those rows with `dropna()`.

- id: fit_on_all
  title: The line was fitted on all days
  replace: np.polyfit(train.temperature, train.bikes, 1)
  with: np.polyfit(days.temperature, days.bikes, 1)
  common: true
  say: The test days helped to draw the line, so they can no longer judge it. Fit on the training days alone.

- id: no_root
  title: MSE instead of RMSE
  replace: np.sqrt(np.mean(errors**2))
  with: np.mean(errors**2)
  say: Take the square root, so that the error is in bikes again.

- id: signed_correlation
  title: The sign of the correlation was kept
  replace: .abs().idxmax()
  with: .idxmax()
  say: A strong correlation can be negative. Compare absolute values.
