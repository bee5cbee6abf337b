"""Tests of `appliance.midi_osc`."""
