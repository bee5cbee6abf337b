"""Arm instruction counts under emulation, and a projection from them to three boards."""
