"""Judges the `theremin` command from outside, by the masks and the sound that it writes."""
