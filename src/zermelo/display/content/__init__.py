"""What there is to show of a solution, in any medium."""
