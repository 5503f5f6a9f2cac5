"""The reasons of `studies.reasons`, in words that a maths circle can follow and in the game's own names."""
