"""Questions that take many games, or many plays, to answer."""
