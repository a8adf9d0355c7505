"""What every kind of output needs: templates, CSV text, and a folder that is replaced safely."""
