"""Tests of `appliance.calibration`."""
