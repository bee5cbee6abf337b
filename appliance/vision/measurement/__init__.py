"""Measures one hand's edge and size on every frame, from small crops."""
