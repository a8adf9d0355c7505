"""The built-in mistakes. Each operator finds its own sites in any reference; CONTRIBUTING.md says how to add one.

Nothing is imported here, since grading from a warm cache needs none of it.
"""
