"""Reads videos and pictures, and writes WAV, trace, overlay, MIDI and mask files."""
