"""Signs of the library's mistakes in a student's code, which is read and never run."""
