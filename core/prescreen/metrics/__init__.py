"""The arithmetic of the metrics, for one set of weights or for many at once."""
