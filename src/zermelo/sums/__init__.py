"""The theory of impartial games, which solves a sum from its parts."""
