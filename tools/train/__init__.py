"""Training data and training for the hand networks."""
