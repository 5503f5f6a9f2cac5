"""Translate rules from their syntax tree to LLVM."""
