"""The machine that runs compiled rules: its memory, its search kernel and its table of positions."""
