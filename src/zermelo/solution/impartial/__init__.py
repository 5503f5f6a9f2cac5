"""Solutions of impartial games and their sums."""
