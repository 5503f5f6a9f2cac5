"""Solved games in folders: the files, the identity of what was solved, and graphs and play as data."""
