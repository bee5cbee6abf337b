"""Drawn hands that play a tune, for the demo, the tests and training."""
