"""Answers for games with secrets that last, or with moves made at once."""
