"""Answers as tables in a notebook, and as a page to play."""
