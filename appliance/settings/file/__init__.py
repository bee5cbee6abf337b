"""Reads and checks the settings file, and writes the sample and the reference page."""
