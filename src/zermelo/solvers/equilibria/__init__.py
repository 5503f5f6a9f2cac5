"""Equilibria of three or more players, or of payoffs with no constant sum."""
