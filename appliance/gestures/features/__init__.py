"""Extracts a hand's silhouette and position, and defines a stored example."""
