"""Fits one model with all its stages, on training rows alone."""
