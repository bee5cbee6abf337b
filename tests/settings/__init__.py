"""Tests of `appliance.settings`."""
