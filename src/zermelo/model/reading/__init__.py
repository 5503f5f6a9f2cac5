"""Read the code of the rules, and the objects that this code can reach, without running it."""
