"""What the commonest functions and methods of Python, NumPy, pandas and scikit-learn do to their arguments.

A call that is not listed may do anything, so leaving one out costs only speed. Methods go by name alone, so one is
listed only if it behaves as said on every built-in, NumPy, pandas and scikit-learn type that has it.
"""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


#: Importing these, or the functions below from them, changes nothing that a script could notice.
KNOWN_PACKAGES = _words("grader math matplotlib numpy pandas scipy seaborn sklearn statistics warnings")

#: They change nothing, and what they return shares nothing that can change with their arguments.
GIVE_NEW = _words("""
    abs all any arange argmax argmin argsort bool ceil corr corrcoef count decision_function describe display exp expm1
    eye float floor format idxmax idxmin int inv isin isinstance isna isnan isnull len linspace log log10 log1p log2
    lower mean median notna notnull nunique ones percentile polyfit predict predict_proba print pstdev quantile range
    read_csv repr round score solve sqrt std stdev str strip upper value_counts var zeros auc
""")
METRICS = re.compile(r"(?!cross_val|permutation)\w+_(score|error|loss|curve)|confusion_matrix|classification_report")

#: They change nothing, but what they return may be, hold or be a view of an argument.
MAY_SHARE = _words("""
    DataFrame Series agg apply array asarray assign astype clip column_stack concat concatenate copy cumsum dict dot
    drop drop_duplicates dropna fillna flatten get get_dummies get_feature_names_out groupby head hstack items join
    keys list max maximum merge min minimum mode nlargest ravel rename replace reset_index reshape
    select_dtypes set set_index sort_index sort_values sorted sum tail to_dict to_frame to_numpy tolist transform
    tuple unique values vstack where
""")
#: Of those, the ones that have finished with a function or a generator among their arguments when they return.
USE_AT_ONCE = _words("agg apply assign join list max min set sort_values sorted sum tuple")
#: They return an iterator, which is changed by being read.
LAZY = _words("enumerate iterrows itertuples reversed split zip")
#: Methods that change their own object and may keep their arguments in it, but change nothing else.
CHANGE_OWNER = _words("add append extend fit fit_transform insert pop remove reverse setdefault sort update")
#: An estimator may keep what it is given, but fitting it changes only itself and the estimators inside it.
FITTING = _words("fit fit_transform")
INNER_ESTIMATORS = re.compile(r"steps|\w*(estimator|transformer|regressor|classifier|remainder)\w*")
#: They may draw from a random generator.
MAY_DRAW = _words(
    "cross_val_score fit fit_transform predict predict_proba sample score split train_test_split transform"
)
#: With one of these keywords, a call may write into an argument.
WRITING_KEYWORDS = _words("copy copy_X copy_x file inplace out overwrite_input")
#: NumPy's functions take the array to write into as a further argument, so calls with more than these are unknown.
MOST_ARGUMENTS = {
    **dict.fromkeys(_words("abs ceil exp expm1 floor isnan log log10 log1p log2 sqrt"), 1),
    **dict.fromkeys(_words("all any argmax argmin concatenate dot max maximum median min minimum round"), 2),
    **dict.fromkeys(_words("clip cumsum mean percentile quantile std sum var"), 3),
}
