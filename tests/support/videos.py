"""Writes the videos that tests play."""

from fractions import Fraction

import av
import numpy as np

from appliance.demo.scene import film


def write_video(
    path,
    pictures,
    fps=30,
    *,
    codec="libx264",
    pix_fmt="yuv420p",
    times_ms=None,
    rotation=(0, False),
    pixel_aspect=1,
    sound_s=0,
    container_options=None,
):
    """`rotation` is (degrees anticlockwise, then flip) for a player to apply, as phones store."""
    time_base = 1 / Fraction(fps) if times_ms is None else Fraction(1, 1000)
    with av.open(f"file:{path}", "w", options=container_options) as container:
        quality = {"preset": "veryfast", "crf": "16"} if codec == "libx264" else {"b": "8M"}
        video = container.add_stream(codec, fps, quality)
        video.pix_fmt, video.codec_context.time_base = pix_fmt, time_base
        video.codec_context.sample_aspect_ratio = Fraction(pixel_aspect)
        if rotation != (0, False):
            video.set_display_rotation(rotation[0], hflip=rotation[1])
        audio = container.add_stream("aac", 8000, layout="mono") if sound_s else None
        for index, bgr in enumerate(pictures):
            if index == 0:
                video.height, video.width = bgr.shape[:2]
            picture = av.VideoFrame.from_ndarray(np.ascontiguousarray(bgr), "bgr24")
            picture.pts = index if times_ms is None else times_ms[index]
            picture.time_base = time_base
            container.mux(video.encode(picture))
        container.mux(video.encode())
        if audio:
            silence = np.zeros((1, round(8000 * sound_s)), np.float32)
            block = av.AudioFrame.from_ndarray(silence, "fltp", "mono")
            block.sample_rate, block.pts = 8000, 0
            container.mux(audio.encode(block) + audio.encode())
    return path


def noise(count, width_px=64, height_px=48):
    """Pictures that do not compress, so that cutting a file in half loses half of them."""
    return np.random.default_rng(0).integers(0, 256, (count, height_px, width_px, 3), np.uint8)


def filmed(path, duration_s, fps=30):
    return [frame.bgr for frame in film(path, duration_s, fps)]
