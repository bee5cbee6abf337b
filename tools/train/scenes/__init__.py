"""Composes and augments training pictures."""
