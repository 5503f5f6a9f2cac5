"""Numbers and formulas: reading and writing them, roots, exact fields, linear solves and the budget of work."""
