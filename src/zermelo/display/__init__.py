"""Answers for people, by medium."""
