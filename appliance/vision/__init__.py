"""Frames become tracked hands. No devices, and only the scheduler reads a clock."""
