"""Joins vision, the instrument and sound, for live and file play alike. No devices, no clocks."""
