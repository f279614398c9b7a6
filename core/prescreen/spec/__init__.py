"""The study's spec: its keys, and how YAML becomes a checked value."""
