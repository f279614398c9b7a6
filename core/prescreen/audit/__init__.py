"""Measures whether explanations deserve belief. It knows no explainer by name."""
