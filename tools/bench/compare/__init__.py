"""Ours beside MediaPipe Hands, on the same frames in one run."""
