"""Hooks, base classes and the registry: all that a plugin's author has to read."""
