"""`grader new`: a draft bank from a solution as it stands. `drafting.py` has the steps in order."""
