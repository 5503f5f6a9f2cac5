"""Best play for the long-run mean a step, in a game that never ends."""
