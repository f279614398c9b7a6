"""Digests, and values and tables as files."""
