"""A course and its assignments: the only code that turns sheets into grades."""
