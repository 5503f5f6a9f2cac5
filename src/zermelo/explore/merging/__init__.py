"""Explore a game whose ways merge at points inside its steps, and show the result as the steps of the real rules."""
