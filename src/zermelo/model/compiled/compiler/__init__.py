"""Translate rules from their syntax tree to LLVM.

The compiler is a chain of classes, each of which extends the one before: operations.py, expressions.py, statements.py,
remembering.py, records.py, instances.py and calls.py. Compiled code traps where only Python can go on: it abandons the
run, and Python runs that step.
"""
