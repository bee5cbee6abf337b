"""Compares a pose or a movement with the built-in and taught examples."""
