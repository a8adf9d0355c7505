"""What a student may see, their report, and the staff's pages and tables."""
