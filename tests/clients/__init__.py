"""Tests of `appliance.clients`."""
