"""The kernels of the staged solver, in the Python that `support/native/translator.py` compiles."""
