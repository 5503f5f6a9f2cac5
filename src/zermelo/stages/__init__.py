"""Solve a large game a layer at a time, on every core, and keep only the value of each position.

A *stage* is all the positions for which the game's `stage=` gives one number, or the whole game if it has none. A
*round* is the positions that a breadth-first search of a stage finds at one depth. A *layer* is one round, or several
if moves lead back among them. The first pass (`search.py`) finds the layers, a *chunk* of positions at a time. The
second pass (`solving.py`) works out their values, last layer first.
"""
