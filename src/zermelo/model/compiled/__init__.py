"""The rules as machine code. The folders `compiler` and `machine` are private to the model.

`compiler` translates the rules to LLVM. `machine` holds the memory that they run in, and the kernels: fixed functions,
the same for every game, that search and operate on values. A value is one 64-bit word (machine/layout.py). What the
machine cannot work out is a question to Python, and a step that it cannot run is redone in Python.
"""
