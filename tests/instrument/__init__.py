"""Tests of `appliance.instrument`."""
