"""Follows each hand from frame to frame, and assigns it to pitch or volume."""
