"""Tests of `appliance.remote`."""
