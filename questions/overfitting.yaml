title: Overfitting and cross-validation
instructions: |
  A model can learn its training rows by heart and still know little about new ones. You will see that happen
  on the card payments in `payments.csv`. The target is `fraud`; the other eight columns are the features. Keep
  the rows and the columns in the file's order, because a forest's random draws depend on both.

  1. **Split** with `train_test_split(X, y, test_size=0.3, stratify=y, random_state=5)`.
  2. **Fit** three models on the training rows.
     - *Deep:* `RandomForestClassifier(n_estimators=50, max_depth=20, random_state=5)`.
     - *Shallow:* the same, with `max_depth=5`.
     - *Logistic:* `make_pipeline(StandardScaler(), LogisticRegression(C=0.01, max_iter=1000))`.
  3. **Score** each on the training rows and on the test rows: accuracy from `predict`, and AUC from
     `predict_proba`.
  4. **Cross-validate** each on the training rows alone, in the order in which the split returned them. Use
     `StratifiedKFold(n_splits=5, shuffle=True, random_state=5)` and score by AUC. Report the mean of the five
     scores and their `np.std`.

  Give scores as fractions of 1. The last three questions need no code.
files: [payments]
reference: ../reference/overfitting.py
mistakes: ../reference/overfitting.mistakes.yaml
data:
  payments: ../reference/data/payments.csv

# The tolerance is measured. Under scikit-learn 1.3.2, 1.5.2, 1.7.2, 1.8.0 and 1.9.1 on x86-64 Linux, both forests
# gave identical scores, and the logistic model's moved by less than 0.0001. All round to the same three places,
# so `decimals: 3` is enough. Measure again if a release changes how forests draw their rows or columns.
questions:
  - id: deep
    type: table
    prompt: What are the deep forest's scores?
    rows: [train, test]
    columns: [accuracy, auc]
    value: fit["deep"]
    decimals: 3
    explanation: >-
      The trees go on splitting until nearly every leaf holds one class, even if that takes the customer's age
      or the size of the basket, which have nothing to do with fraud in this data. The training scores measure
      memory. On the test rows, accuracy is no better than that of calling every payment legitimate.

  - id: shallow
    type: table
    prompt: What are the shallow forest's scores?
    rows: [train, test]
    columns: [accuracy, auc]
    value: fit["shallow"]
    decimals: 3
    explanation: >-
      With few splits to spend, most rows end in a leaf with many others, and their noise averages out. The
      training AUC falls and the test AUC rises. A gap remains, so this forest overfits too, only less. Test
      accuracy barely tells the two forests apart, because both seldom flag anything.

  - id: logistic
    type: table
    prompt: What are the logistic model's scores?
    rows: [train, test]
    columns: [accuracy, auc]
    value: fit["logistic"]
    decimals: 3
    explanation: >-
      Eight weights under a strong penalty cannot memorise a thousand rows, so training and test scores are
      close. It also has the best test AUC, because the log-odds of fraud in this data really are close to
      linear. Where features interact, a forest could win.

  - id: cv
    type: table
    prompt: What are the mean and the standard deviation of each model's five AUCs?
    rows: [deep, shallow, logistic]
    columns: [mean, std]
    value: cv
    decimals: 3
    points: 3
    explanation: >-
      Cross-validation puts the models in the same order as the test set does, without touching a test row,
      whereas the training AUCs put them in the opposite order. The spread is large because each fold holds
      fewer than thirty frauds. It is a warning against trusting any single split.

  - id: better_forest
    type: choice
    prompt: Going by AUC, which forest generalises better?
    options: [deep, shallow]
    value: better_forest
    explanation: >-
      Judge by rows that the model has not seen. A small gap between training and test scores is not the aim in
      itself: a model that guesses has no gap at all.

  - id: why
    type: open
    prompt: Why does that forest generalise better? Use your numbers, in three or four sentences.
    points: 3
    rubric:
      - Compares the forests on test or cross-validated AUC, not on training scores or on accuracy alone.
      - Names the deep forest's much larger gap between training and test AUC as the sign of overfitting.
      - Says that deep trees fit the noise of single rows, and that a depth limit gives up some fit for less variance.

  - id: causes
    type: multiple
    prompt: Other things being equal, which of these make overfitting more likely?
    letters: true
    options:
      - text: Fewer training rows
        correct: true
        feedback: With few rows, a coincidence is hard to tell from a pattern.
      - text: More trees in a random forest
        feedback: More trees only steady the average. It is the depth of each that lets a forest memorise.
      - text: Many features that are pure noise
        correct: true
        feedback: Each is another chance to fit the training labels by luck.
      - text: A smaller C in logistic regression
        feedback: C is the inverse of the penalty's strength, so a smaller one restrains the model more.
      - text: Deeper trees
        correct: true
        feedback: Each level can double the number of leaves, until single rows have their own.
    explanation: >-
      A model overfits when it has more freedom than its rows can pin down. You can add rows, or take freedom
      away.

  - id: penalty
    type: choice
    prompt: You want a linear model to drop useless features altogether. Which penalty does that?
    letters: true
    options:
      - text: L2
        feedback: L2 makes weights small, but its pull fades as they near zero, so they do not get there.
      - text: L1
        correct: true
        feedback: Yes. Its pull stays the same however small a weight is.
      - text: Either one, if it is strong enough
        feedback: A strong L2 penalty leaves every weight tiny, and every feature still in the model.
    explanation: >-
      L1 adds $\sum |w_j|$ to the loss, and a feature that cannot pay that fixed rate gets a weight of exactly
      zero. L2 adds $\sum w_j^2$, which prefers to share weight among correlated features. Both depend on the
      features' units, so scale first.

  - id: folds
    type: multiple
    prompt: Which of these statements about cross-validation are true?
    letters: true
    options:
      - text: Stratified folds hold equally many rows of each class
        feedback: They keep the classes' proportions. A rare class is as rare in each fold as in the whole.
      - text: In k-fold, every row is held out exactly once
        correct: true
        feedback: The folds divide the rows among them, and each takes one turn.
      - text: Leave-one-out fits as many models as there are rows
        correct: true
        feedback: It is k-fold with one row in each fold, and so suits small data sets.
      - text: Plain k-fold can leave a fold with no row of a rare class
        correct: true
        feedback: It never looks at the labels. Stratifying spreads the rare rows evenly.
      - text: Leave-one-out gives an AUC for each fold
        feedback: AUC compares a positive with a negative, and a fold of one row cannot hold both.
    explanation: >-
      Five or ten stratified folds are the usual choice for a classifier. More folds train each model on more
      rows, but take longer and make each fold's score noisier.
