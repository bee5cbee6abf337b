"""Theremin.AI: two hands above a camera become a sine."""

import os

# This must be set before numpy loads. The matrices here are so small that extra BLAS threads would
# only spin, and take cores from the audio.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# A small file can unpack into gigabytes. Cameras of 100 and 108 megapixels stay under this limit.
# OpenCV reads it once, as it loads, and then refuses a larger picture from its header alone.
os.environ["OPENCV_IO_MAX_IMAGE_PIXELS"] = str(128_000_000)
