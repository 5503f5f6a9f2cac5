"""Solutions that are proven by a search, and that search further for each later question."""
