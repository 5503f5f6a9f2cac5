"""Cut the syntax of the rules before each chance and choice, and freeze the variables that are still needed there.

The rules become blocks with jumps between them (flow.py), by four classes that each extend the one before: builder.py,
expressions.py, calls.py and statements.py. Then cuts.py writes one function for each cut. Stores hold a hash of that
generated syntax, so the names in it must not change.
"""
