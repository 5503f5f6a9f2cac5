"""The rules cut into shorter steps, so that ways through a step merge wherever their variables are equal.

A cut is a place in the code, just before a chance or a choice. A variable is live at a cut if the rules may still read
it. A point is a cut with the values of its live variables, and a state is a point in hashable form.
"""
