"""Reading a notebook or a script, a student's or an instructor's. Nothing here runs it."""
