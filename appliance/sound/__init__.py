"""Pitch and volume become samples. No devices, no clocks."""
