"""Tests of `appliance.storage`."""
