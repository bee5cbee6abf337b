"""Tests of `appliance.gestures`."""
