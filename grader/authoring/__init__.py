"""Tools for whoever writes a bank: checking it, finding its missing mistakes, starting a course."""
