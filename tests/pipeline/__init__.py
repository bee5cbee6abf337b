"""Tests of `appliance.pipeline`."""
