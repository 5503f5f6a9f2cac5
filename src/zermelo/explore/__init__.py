"""Search a model for all the positions that play can reach, within the limits."""
