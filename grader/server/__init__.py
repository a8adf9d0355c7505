"""The submission server, installed with the `server` extra."""
