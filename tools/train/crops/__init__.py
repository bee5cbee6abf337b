"""The two networks that measure each hand on every frame: their data, loss and training."""
