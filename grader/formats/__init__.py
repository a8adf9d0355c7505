"""The files of Moodle and Canvas, with each format's knowledge in one place."""
