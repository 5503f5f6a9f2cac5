"""Exact volumes of regions of the unit cube, and the mean and variance of linear forms on them."""
