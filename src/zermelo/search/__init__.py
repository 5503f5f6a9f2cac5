"""Prove the value of a game without chance, by a search that leaves most positions unvisited."""
