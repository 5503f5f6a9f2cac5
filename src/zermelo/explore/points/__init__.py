"""Take the rules apart at their chances and choices, so that ways that come to the same point are explored once."""
