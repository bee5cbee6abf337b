"""Turns tracked hands into predicted pitch and volume. It uses no device and no clock."""
