"""Tests of the training, conversion and benchmark tools."""
