"""Operating-system services for processes: signals, priority, pipes, rate limits and systemd."""
