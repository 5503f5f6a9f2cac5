"""Views from real positions onto solved graphs, and all that can be read from them."""
