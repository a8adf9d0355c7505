"""The submission server, installed with the `server` extra."""

#: The SQLite database, in the course's state folder.
DATABASE_FILE = "course.db"
