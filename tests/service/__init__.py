"""Tests of `appliance.service`."""
