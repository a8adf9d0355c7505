"""Jinja2 templates, styles and scripts, as a package so that they ship in the wheel."""
