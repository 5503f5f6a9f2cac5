"""From solved graphs to the views that users hold."""
