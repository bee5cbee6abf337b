"""Changes the settings file safely, and keeps backups of it."""
