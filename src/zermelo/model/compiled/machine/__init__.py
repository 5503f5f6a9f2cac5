"""The machine that runs compiled rules: its memory, its search kernel and its table of positions.

A kernel is a function on 64-bit words that `support/native` turns into machine code. Start with layout.py, which says
how a word holds a value, and what atoms, boxes and recipes are.
"""
