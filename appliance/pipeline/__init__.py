"""Joins vision, the instrument and sound, for live and file play. It uses no device or clock."""
