"""Looks for leaks in the data itself, before any fit."""
