"""The only code that touches hardware. Each file imports its own library, so import only one."""
