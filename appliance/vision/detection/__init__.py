"""Finds hands in the whole frame with a segmentation network."""
