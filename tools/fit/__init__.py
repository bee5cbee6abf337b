"""Fits the constants of the predictor to varied movements, with the tracker's own errors."""
