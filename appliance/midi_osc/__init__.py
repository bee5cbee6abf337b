"""Pitch and volume become MIDI and OSC messages. No device is touched and no clock read."""
