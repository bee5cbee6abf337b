"""Theremin.AI: two hands above a camera become a sine."""
