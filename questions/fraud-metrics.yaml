title: Metrics for rare fraud
instructions: |
  Few card payments are fraud, so a model can look excellent and catch none of it. You will measure such a
  model, and then a useful one.

  1. **Make the data.** In `y`, 1 is fraud and 0 is legitimate. Do not scale the features.

     ```python
     from sklearn.datasets import make_classification

     X, y = make_classification(
         n_samples=5000, n_features=10, n_informative=5,
         weights=[0.97], flip_y=0, random_state=7,
     )
     ```

  2. **Split** with `train_test_split(X, y, test_size=0.3, stratify=y, random_state=7)`.
  3. **The baseline** calls every payment legitimate.
  4. **The model** is `LogisticRegression(class_weight="balanced", max_iter=1000)`. Fit it on the training
     rows, and take its classes from `predict`.

  Measure both on the test rows. A confusion matrix has the true classes in its rows and the predicted ones in
  its columns, with legitimate first. Give scores as fractions of 1; `classification_report` shows enough
  places if you pass `digits=3`.
reference: ../reference/fraud_metrics.py
mistakes: ../reference/fraud_metrics.mistakes.yaml

questions:
  - id: baseline_accuracy
    type: number
    prompt: What is the baseline's accuracy?
    value: baseline["accuracy"]
    decimals: 3
    explanation: >-
      It is simply the share of payments that are legitimate. Work this number out before you admire any
      accuracy: it is what a model gets for learning nothing.

  - id: baseline_matrix
    type: table
    prompt: What is the baseline's confusion matrix?
    rows: [legitimate, fraud]
    columns: [passed, flagged]
    value: baseline["matrix"]
    explanation: >-
      The empty column shows what accuracy hid. Nothing is flagged, so every fraud gets through, and precision
      is not even defined.

  - id: matrix
    type: table
    prompt: What is the model's confusion matrix?
    rows: [legitimate, fraud]
    columns: [passed, flagged]
    value: logistic["matrix"]
    points: 2
    explanation: >-
      Every score below comes from these four counts. Top right are the false alarms, each an annoyed customer.
      Bottom left are the missed frauds, each a loss. Weighting the classes accepts many of the first to have
      few of the second.

  - id: precision
    type: number
    prompt: What is the model's precision for fraud?
    value: logistic["precision"]
    decimals: 3
    explanation: >-
      Precision is $\frac{TP}{TP + FP}$, read down the flagged column. Most alarms are false, although the
      model passes most legitimate payments: a small share of a large class outnumbers all of a small one.

  - id: recall
    type: number
    prompt: What is the model's recall for fraud?
    value: logistic["recall"]
    decimals: 3
    explanation: >-
      Recall is $\frac{TP}{TP + FN}$, read along the fraud row. That row holds only a few dozen payments, so
      one more catch would move recall by about two percentage points. Do not read much into its last digits.

  - id: f1
    type: number
    prompt: What is the model's F1 for fraud?
    value: logistic["f1"]
    decimals: 3
    explanation: >-
      $F_1 = \frac{2PR}{P + R}$ is a harmonic mean, and stays near the smaller of the two. Good recall cannot
      make up for poor precision.

  - id: accuracy
    type: number
    prompt: What is the model's accuracy?
    value: logistic["accuracy"]
    decimals: 3
    explanation: >-
      It is below the baseline's, because the false alarms outnumber the frauds caught. Accuracy prices both
      kinds of error the same, and so prefers the model that does nothing.

  - id: macro_f1
    type: number
    prompt: What is the model's macro-averaged F1?
    value: logistic["macro_f1"]
    decimals: 3
    explanation: >-
      This is the plain mean of the two classes' F1 scores. Fraud has half the say however rare it is, and by
      this measure the model beats the baseline.

  - id: weighted_f1
    type: number
    prompt: What is the model's weighted-average F1?
    value: logistic["weighted_f1"]
    decimals: 3
    explanation: >-
      Each class counts by its number of rows, so this is nearly the legitimate class's F1. Despite its name it
      does nothing for imbalance: like accuracy, it ranks the baseline above the model.

  - id: prefers_model
    type: multiple
    prompt: >-
      Score the baseline in the same ways, counting an undefined score as 0. By which of these is the model
      the better of the two?
    options:
      - {text: Accuracy, value: accuracy}
      - {text: Recall for fraud, value: recall}
      - {text: F1 for fraud, value: f1}
      - {text: Macro F1, value: macro_f1}
      - {text: Weighted F1, value: weighted_f1}
    value: >-
      [name for name in ("accuracy", "recall", "f1", "macro_f1", "weighted_f1") if logistic[name] > baseline[name]]
    explanation: >-
      The same predictions win or lose depending on the metric. Those that count rows side with the baseline,
      and those that give fraud a voice of its own side with the model. Choose the metric from what each error
      costs, and choose it before you see the scores.
