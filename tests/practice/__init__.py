"""Tests of `appliance.practice`."""
