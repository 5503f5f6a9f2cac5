"""Turn code that draws from `random` or NumPy into ordinary rules, which draw from the turn `t`.

The user's own code is never changed. `translation.py` writes copies of the functions that need it, and `copies.py`
copies the classes and objects that lead to those. Nothing is patched, so the real generators are left as they are.
"""
