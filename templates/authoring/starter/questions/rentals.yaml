# yaml-language-server: $schema=../schemas/bank.json
title: Predicting bike rentals
instructions: |
  Load `rentals.csv` and drop the rows with a missing value. Days 1 to 30 are for training, and the rest for
  testing. On the training days, fit a straight line that predicts `bikes` from `temperature`.
files: [rentals]
reference: ../reference/rentals.py
mistakes: ../reference/rentals.mistakes.yaml
data:
  rentals: ../reference/data/rentals.csv

questions:
  - id: slope
    type: number
    prompt: How many more bikes does the line predict for each extra degree?
    value: slope
    decimals: 2

  - id: intercept
    type: number
    prompt: What is the line's intercept?
    value: intercept
    decimals: 1
    points: 0

  - id: rmse
    type: number
    prompt: What is the RMSE on the test days?
    value: rmse
    decimals: 1
    explanation: $\sqrt{\frac{1}{n}\sum (y - \hat y)^2}$ is the size of a typical error, in bikes.

  - id: strongest
    type: choice
    prompt: On the training days, which column is most strongly correlated with `bikes`?
    options: [temperature, wind, humidity]
    value: strongest
