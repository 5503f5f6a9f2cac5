"""Solve a large game a layer at a time, on every core, and keep only the value of each position."""
