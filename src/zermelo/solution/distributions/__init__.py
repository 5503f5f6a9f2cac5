"""The chance of each total."""
