"""What any part may need: kernels and their cache, tuning, progress, executors and files."""
