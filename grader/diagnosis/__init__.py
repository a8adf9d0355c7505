"""Which mistakes explain a sheet."""
