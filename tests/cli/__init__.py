"""Tests of `appliance.cli`."""
