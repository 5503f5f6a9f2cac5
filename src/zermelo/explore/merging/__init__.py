"""Explore a game from point to point, where that pays, and show the result as the steps of the real rules."""
