title: ROC curves, precision and recall
instructions: |
  A practice quiz on judging a classifier. It needs no code, only a little arithmetic.

  TP and FP are the cases that were flagged rightly and wrongly. TN and FN are those that were passed rightly and
  wrongly.
practice: true

questions:
  - id: roc_curve
    type: choice
    prompt: What are the ROC curve and its AUC?
    letters: true
    options:
      - text: >-
          The curve plots the true positive rate against the false positive rate as the threshold moves. The
          nearer the area under it is to 1, the better the model separates the classes.
        correct: true
        feedback: Yes. Each threshold gives one point, and the area sums them all up in one number.
      - text: >-
          The curve plots accuracy against the epochs of training. The area under it says how fast the model
          learns.
        feedback: >-
          That is a learning curve. A ROC curve describes one finished model, and what moves along it is the
          threshold.
      - text: >-
          The curve shows how often the model is right. An area of 0.5 or more means that it is good enough to
          use.
        feedback: >-
          An AUC of 0.5 is chance: random scores get that much. How far above it is good enough depends on what
          errors cost.
    explanation: |
      The true positive rate, $\frac{TP}{TP + FN}$, is the share of positives that are flagged. The false positive
      rate, $\frac{FP}{FP + TN}$, is the share of negatives that are. Lowering the threshold takes both from 0
      to 1, and a good model raises the first well ahead of the second.

      The AUC is the chance that a random positive gets a higher score than a random negative.

      When positives are rare, a precision-recall curve says more. A small false positive rate can then still
      mean that most alarms are false, which precision shows and the ROC curve does not.

  - id: matrix
    type: table
    prompt: >-
      Of 200 emails, 50 are spam. A filter flags 40 emails, and 30 of those are spam. Fill in its confusion
      matrix.
    rows: [wanted, spam]
    columns: [passed, flagged]
    answer: [[140, 10], [20, 30]]
    explanation: >-
      Start from the 30 spam emails that were flagged. The other 10 flags fell on wanted mail, and the other 20
      spam emails passed. That leaves 140 wanted emails that passed.

  - id: precision
    type: number
    prompt: A scanner flags 25 files, and 20 of them are infected. It misses 12 infected files. What is its precision?
    answer: 0.8
    decimals: 2
    explanation: >-
      Precision asks how far an alarm can be trusted: $\frac{TP}{TP + FP} = \frac{20}{25}$. The missed files
      play no part in it.

  - id: recall
    type: number
    prompt: A test finds 18 of the 24 patients who are ill, and alarms 30 healthy ones. What is its recall?
    answer: 0.75
    decimals: 2
    explanation: >-
      Recall asks how much was found: $\frac{TP}{TP + FN} = \frac{18}{24}$. It ignores false alarms, so flagging
      everyone always gives a recall of 1.

  - id: f1
    type: number
    prompt: A model has a precision of 0.9 and a recall of 0.1. What is its F1?
    answer: 0.18
    decimals: 2
    explanation: >-
      $F_1 = \frac{2PR}{P + R} = \frac{0.18}{1}$. The ordinary mean would be 0.5. The harmonic mean stays near
      the weaker of the two, so a model cannot score well by neglecting one.

  - id: recall_name
    type: text
    prompt: Which one-word metric is the same thing as the true positive rate?
    answer: [recall, sensitivity]
    explanation: >-
      Machine learning calls it recall, and medicine calls it sensitivity. Specificity is its counterpart for the
      negatives: one minus the false positive rate.

  - id: auc_by_hand
    type: number
    prompt: >-
      Two positives get the scores 0.9 and 0.4. Three negatives get 0.7, 0.3 and 0.1. What is the AUC?
    answer: 5/6
    decimals: 2
    explanation: >-
      There are six pairs of a positive and a negative. The positive has the higher score in all but one, 0.4
      against 0.7, so the AUC is $\frac{5}{6}$.

  - id: lower_threshold
    type: multiple
    prompt: You lower a model's threshold, and keep the same test rows. Which of these can never go down?
    letters: true
    options:
      - text: Recall
        correct: true
        feedback: Every positive that was flagged stays flagged.
      - text: Precision
        feedback: It falls whenever the new flags are less often right than the old ones, as they usually are.
      - text: The false positive rate
        correct: true
        feedback: Every negative that was flagged stays flagged.
      - text: Accuracy
        feedback: It falls whenever the new flags hold more negatives than positives.
      - text: The AUC
        correct: true
        feedback: It covers all thresholds at once, so choosing one does not change it.
    explanation: >-
      A lower threshold only adds flags. TP and FP can only grow, and both rates divide them by a fixed total.
      Precision and accuracy depend on the mix of what was added, and can move either way.

  - id: costs
    type: choice
    prompt: >-
      A missed fraud costs 90 euros and a false alarm costs 10. Right decisions cost nothing, and the model's
      probabilities are well calibrated. Which threshold gives the lowest expected cost?
    letters: true
    options:
      - text: "0.9"
        feedback: That would suit costly false alarms. Here it is the misses that hurt, so flag more readily.
      - text: "0.5"
        feedback: That is best only when both errors cost the same.
      - text: "0.25"
        credit: 0.5
        feedback: >-
          The right direction, but not far enough. At a probability of 0.2, passing still costs 18 euros on
          average, and flagging only 8.
      - text: "0.1"
        correct: true
        feedback: Yes. At that probability, flagging and passing both cost 9 euros on average.
    explanation: >-
      If fraud has probability $p$, passing costs $90p$ on average and flagging costs $10(1 - p)$. Flagging is
      cheaper once $p$ exceeds $\frac{10}{10 + 90}$.

  - id: leakage
    type: multiple
    prompt: You are predicting which customers will cancel next month. Which of these leak information?
    letters: true
    options:
      - text: Scaling the test rows with the training rows' mean
        feedback: That is the right way. Nothing flows from the test rows into the model.
      - text: Choosing the features on all rows before the split
        correct: true
        feedback: The test labels then help to decide what the model sees.
      - text: Stratifying the split by the target
        feedback: That keeps the classes' proportions, and tells the model nothing about any test row.
      - text: Using the reason given for cancelling as a feature
        correct: true
        feedback: It is filled in only after the event that you want to predict.
      - text: Copying rare rows before the split
        correct: true
        feedback: Copies of one customer land on both sides, so the test rewards memory.
    explanation: >-
      Ask of each step whether you could take it on the day of the prediction, when the outcome is not yet known.
      If not, the test score promises more than the model will deliver.

  - id: rare_disease
    type: open
    prompt: >-
      One person in a thousand has a certain disease. A vendor says that their test is 99% accurate. Why does that
      tell you so little, and what would you ask for instead?
    points: 2
    rubric:
      - Notes that calling everyone healthy is 99.9% accurate, so the test may find no one at all.
      - Asks for recall together with precision or the false positive rate, at the threshold that will be used.
    explanation: >-
      Even a test that finds every case, and alarms just 1% of the healthy, raises about ten false alarms for each
      true one.
