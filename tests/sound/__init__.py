"""Tests of `appliance.sound`."""
