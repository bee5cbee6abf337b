"""Delay, reverb and the limiter."""
