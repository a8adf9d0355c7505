title: Learning a rare class
instructions: |
  A water company wants to know which pumps will fail within a month of being inspected. Few do.

  **Part 1** needs only a calculator. Last year's study had 1,400 training rows, 80 of them failures, and 600
  test rows, 27 of them failures. Its model caught 5 of the test failures.

  **Part 2** uses this year's inspections, in `pumps.csv`. The target is `failed`; the five sensors are the
  features. Do not scale them.

  1. **Split** first, with `train_test_split(df, test_size=0.3, stratify=df["failed"], random_state=3)`.
  2. **Separate** the training rows into `sound` and `failed`, keeping the order in which the split returned
     them.
  3. **Fit** `LogisticRegression(max_iter=1000)` four times. `resample` is in `sklearn.utils`.
     - *Plain:* on the training rows as they are.
     - *Oversampled:* on `sound`, followed by
       `resample(failed, replace=True, n_samples=len(sound), random_state=3)`.
     - *Undersampled:* on `resample(sound, replace=False, n_samples=len(failed), random_state=3)`, followed
       by `failed`.
     - *Weighted:* on the training rows as they are, with `class_weight="balanced"`.
  4. **Score** each model on the test rows, just as the split returned them. Accuracy, precision and recall
     come from `predict`, with failure as the positive class. AUC comes from `predict_proba`.

  Give scores as fractions of 1.
files: [pumps]
reference: ../reference/class_imbalance.py
mistakes: ../reference/class_imbalance.mistakes.yaml
data:
  pumps: ../reference/data/pumps.csv

questions:
  - id: majority_accuracy
    type: number
    prompt: In last year's study, what test accuracy would a model get by never predicting a failure?
    value: majority_accuracy
    decimals: 3
    explanation: >-
      It is right about every sound pump, so its accuracy is their share of the test rows. An accuracy means
      something only beside this number.

  - id: study_recall
    type: number
    prompt: What was the recall of last year's model?
    value: study_recall
    decimals: 2
    explanation: >-
      Divide the failures caught by all the failures in the test set. The sound pumps do not enter into it,
      which is why recall exposes what accuracy hides.

  - id: study_weights
    type: table
    prompt: >-
      With $n$ training rows in $k$ classes, the balanced weight of a class of $n_c$ rows is
      $\frac{n}{k \cdot n_c}$. What were the weights in last year's study?
    columns: [sound, failed]
    value: '[study_weights[0], study_weights[1]]'
    decimals: 2
    explanation: >-
      Multiply each weight by its class's rows and you get $n / k$ both times. The two classes now have the
      same say in the loss, and the total weight is still $n$.

  - id: plain
    type: table
    prompt: What are the plain model's scores?
    columns: [accuracy, precision, recall, auc]
    value: plain
    decimals: 3
    explanation: >-
      Accuracy is high and nearly every failure is missed. Yet the AUC shows that the model ranks the pumps
      well. Failure is so rare that even a worrying pump seldom reaches a probability of one half, which is
      where `predict` draws the line.

  - id: oversampled
    type: table
    prompt: What are the oversampled model's scores?
    columns: [accuracy, precision, recall, auc]
    value: oversampled
    decimals: 3
    explanation: >-
      The copies add no information. They tell the model that failure is as common as not, so it flags far more
      pumps: most of the failures, and several sound pumps for each of them.

  - id: undersampled
    type: table
    prompt: What are the undersampled model's scores?
    columns: [accuracy, precision, recall, auc]
    value: undersampled
    decimals: 3
    explanation: >-
      About nine training rows in ten were thrown away, and the scores are hardly worse than with oversampling.
      What limits this small model is the number of failures, and it kept all of those. A model with more
      parameters would miss the other rows more.

  - id: weighted
    type: table
    prompt: What are the weighted model's scores?
    columns: [accuracy, precision, recall, auc]
    value: weighted
    decimals: 3
    explanation: >-
      Counting a row many times is the same as copying it, so this is close to oversampling. It needs no random
      draw and no larger table, and leaves no copies that could leak into a test set. Try it first.

  - id: what_falls
    type: multiple
    prompt: From the plain model to the weighted one, which scores fall by more than 0.05?
    options: [accuracy, precision, recall, AUC]
    value: list(change.index[change < -0.05])
    explanation: >-
      Recall jumps, and the false alarms that come with it cost both precision and accuracy. AUC barely moves,
      because the pumps are ranked almost as before.

  - id: same_effect
    type: choice
    prompt: Without fitting again, what would make the plain model behave most like the weighted one?
    letters: true
    options:
      - text: Raising its threshold
        feedback: That flags even fewer pumps, so recall can only fall.
      - text: Scoring it on a balanced test set
        feedback: That changes the scores, but not the prediction for any pump.
      - text: Lowering its threshold
        correct: true
        feedback: Yes. The ranking is already good, and only the line is in the wrong place.
    explanation: >-
      In a logistic regression, rebalancing mostly raises the intercept, and that is a change of threshold under
      another name. Moving the threshold yourself, on validation rows, has an advantage: the probabilities still
      mean what they say, whereas a rebalanced model overstates the risk.
