"""The training data: its sources, and the photos and hand sprites that are cached from them."""
