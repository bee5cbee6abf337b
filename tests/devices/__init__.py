"""Tests of `appliance.devices`."""
