"""Tests of `appliance.demo`."""
