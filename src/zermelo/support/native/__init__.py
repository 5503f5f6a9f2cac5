"""Turn loops that are written in a small part of Python into machine code, through LLVM."""
