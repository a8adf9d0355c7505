"""One edited run of a reference, isolated and cached."""
