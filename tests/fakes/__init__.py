"""Stand-ins for hardware, its libraries and the control socket."""
