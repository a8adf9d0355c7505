"""Running the reference: edits, runs, their cache, and the key that they make."""
