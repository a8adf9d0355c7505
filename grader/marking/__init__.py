"""Scores, diagnosis and course policy. Nothing here reads or writes a file."""
