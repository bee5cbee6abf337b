"""Live play as three processes: a supervisor, vision and audio."""
