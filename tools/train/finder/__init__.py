"""The whole-frame network that finds hands: its architecture, checkpoint and training."""
