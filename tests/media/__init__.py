"""Tests of `appliance.media`."""
