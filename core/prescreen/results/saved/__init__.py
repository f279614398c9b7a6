"""Saved models: their file, and predictions from it."""
