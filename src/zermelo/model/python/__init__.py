"""The rules run as ordinary Python."""
