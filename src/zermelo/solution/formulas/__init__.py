"""Solutions of games with symbols."""
