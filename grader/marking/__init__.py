"""Marks, scores and policy. Nothing here reads or writes a file."""
