"""Where files live, how they are replaced atomically, and the versioned JSON formats."""
