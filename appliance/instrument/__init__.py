"""Tracked hands become predicted pitch and volume. No devices, no clocks."""
