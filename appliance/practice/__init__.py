"""Measures the notes that were played, and runs exercises. It uses no device and no clock."""
