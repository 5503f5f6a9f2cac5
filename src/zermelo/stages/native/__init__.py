"""The kernels of the staged solver, in the Python that `explore/native/translator.py` compiles."""
