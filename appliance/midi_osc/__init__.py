"""Turns pitch and volume into MIDI and OSC messages. It uses no device and no clock."""
