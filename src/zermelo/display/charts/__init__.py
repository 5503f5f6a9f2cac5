"""Answers as Matplotlib figures."""
