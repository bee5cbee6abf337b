"""Runs the whole-frame network on a Coral Edge TPU, in a child process."""
