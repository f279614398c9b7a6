"""Scores sets of questions on inner splits, for the selectors that search among them."""
