"""A run's folder: claiming it, writing it and reading it back."""
