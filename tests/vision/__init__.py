"""Tests of `appliance.vision`."""
