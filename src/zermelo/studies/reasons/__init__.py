"""The reasoning behind a solution as plain data: positions, moves and numbers, which `display` puts into words.

Nothing here solves a game. Every verdict and every worth is an answer of the solution, and these modules only find an
order in which each answer follows from earlier ones. All their walks are limited, so a large game is never listed.
"""
