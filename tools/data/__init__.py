"""Builds the data folder from public repositories, as docs/data.md describes."""
