"""Uniform draws, which are decided only as far as the rules look at them."""
