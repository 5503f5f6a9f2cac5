"""Guess a formula from the first terms of a sequence, and confirm it on terms that it was not fitted to."""
