"""Plans a study as tasks, and runs them."""
