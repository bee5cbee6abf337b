"""Frames become tracked hands. No devices, no clocks."""
