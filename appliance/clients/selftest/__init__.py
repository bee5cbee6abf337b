"""`theremin selftest`: leads an owner through the hardware check, and writes its report."""
