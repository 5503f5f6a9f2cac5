"""Values in floats, and the proof of their bound."""
