"""Scores the whole-frame network for the model card."""
