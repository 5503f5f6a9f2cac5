"""Games with no last position: explore the nearest part, and bound or conjecture what the rest adds."""
