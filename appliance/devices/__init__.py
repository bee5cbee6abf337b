"""The only code that touches hardware. Each module imports its own hardware library."""
