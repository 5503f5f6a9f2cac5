"""The rules as machine code. The folders `compiler` and `machine` are private to the model."""
