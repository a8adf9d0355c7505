"""Ways in from other programs: MkDocs, Jupyter and Gradescope."""
