"""Theremin.AI: two hands above a camera become a sine."""

import os

# Before numpy loads. Our matrices are so small that more threads only spin, on the sound's cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
