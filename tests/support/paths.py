"""Folders that tests read from."""

from pathlib import Path

REPOSITORY = Path(__file__).parents[2]
FAKES = REPOSITORY / "tests/fakes"
STORED = REPOSITORY / "tests/stored"
SHARED = REPOSITORY.parent / "shared"
