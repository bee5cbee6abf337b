"""The settings: their schema, reading the TOML file, and editing it."""
