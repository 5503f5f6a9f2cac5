"""Answers as plain text. Nothing in it is read as markup."""
