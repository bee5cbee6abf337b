"""The vision, audio and outputs processes, and their parts."""
