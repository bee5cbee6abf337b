"""The larger clients of the running service: the monitor, the doctor and recording."""
