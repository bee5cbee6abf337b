"""Turns pitch and volume into samples. It uses no device and no clock."""
