"""From held-out predictions to metrics, intervals and comparisons."""
