"""Rendered 3D hands: training sprites (`sprites`) and frames for tracking checks (`film`)."""
