"""Opens a video file, and finds out before any decoding whether it is a whole video."""

import contextlib
import math
from collections.abc import Iterator
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from appliance.errors import ThereminError
from appliance.media.files import check_input

# FFmpeg would otherwise render the text of a .txt or .nfo file as a video.
TEXT_FORMATS = {"tty", "bin", "xbin", "adf", "idf"}
# These state their length in a header. For the rest it is an estimate, and proves nothing.
LENGTH_STATING_FORMATS = {"mov", "matroska", "avi"}
LENGTH_SLACK_S = 0.25  # muxers differ on whether the last frame and audio padding count
# A small file can unpack into gigabytes of pixels, or with one stray timestamp into days of sound.
MAX_MEGAPIXELS, LONGEST_H = 40, 12  # a frame of 8K has 35 megapixels
DECODER_OPTIONS = {"max_pixels": str(MAX_MEGAPIXELS * 10**6)}


@contextlib.contextmanager
def open_video(path: Path) -> Iterator[tuple[InputContainer, VideoStream]]:
    check_input(path, "video")
    try:
        # The prefix keeps a colon in a name from being read as a protocol. The whitelist keeps a
        # playlist from reaching the network.
        container = av.open(
            f"file:{path}",
            options=dict(DECODER_OPTIONS),  # opening decodes the first frames
            container_options={"protocol_whitelist": "file"},
            metadata_errors="replace",
        )
    except av.FFmpegError as error:
        raise ThereminError(
            f"{path} is not a video, or is cut short. Name a whole recording, such as an MP4."
        ) from error
    with container:
        streams = [
            stream
            for stream in container.streams.video
            if not stream.disposition & Disposition.attached_pic
        ]
        if not streams or container.format.name in TEXT_FORMATS:
            raise ThereminError(f"{path} holds no video. Name a recording, such as an MP4.")
        if streams[0].codec_context is None:
            raise ThereminError(f"{path} uses an unknown video codec. Convert it to H.264.")
        if streams[0].width * streams[0].height > MAX_MEGAPIXELS * 10**6:
            raise ThereminError(
                f"{path} is {streams[0].width}x{streams[0].height}, and the limit is "
                f"{MAX_MEGAPIXELS} megapixels. Scale it down."
            )
        streams[0].codec_context.options = dict(DECODER_OPTIONS)
        yield container, streams[0]


def count_frames(path: Path) -> int:
    """Counts packets without decoding them, so that a truncated file is refused before playing."""
    with open_video(path) as (container, video):
        count, began_s, reached_s, torn = 0, math.inf, 0.0, False
        try:
            for packet in container.demux():
                if packet.size == 0:
                    continue
                count += packet.stream_index == video.index
                torn = packet.is_corrupt
                stamp = packet.dts if packet.pts is None else packet.pts
                if stamp is not None:
                    end_s = float((stamp + (packet.duration or 0)) * packet.time_base)
                    began_s, reached_s = min(began_s, end_s), max(reached_s, end_s)
        except av.FFmpegError:
            torn = True
        if torn or reached_s < _stated_length_s(container, video) - LENGTH_SLACK_S:
            raise ThereminError(
                f"{path} is cut short after {reached_s:.1f} s. Copy it again, or keep what is "
                "there with `ffmpeg -i VIDEO whole.mp4`."
            )
    if count < 2:
        raise ThereminError(
            f"{path} has fewer than two frames. Name a video; `theremin segment` takes pictures."
        )
    if reached_s - began_s > LONGEST_H * 3600:
        raise ThereminError(
            f"The timestamps of {path} span {(reached_s - began_s) / 3600:.1f} hours, and the "
            f"limit is {LONGEST_H}. Split it."
        )
    return count


def _stated_length_s(container: InputContainer, video: VideoStream) -> float:
    name = container.format.name.split(",")[0]
    if name == "avi":  # FFmpeg shrinks a cut AVI's duration to fit, but not its frame count
        return float(video.frames * (video.time_base or 0))
    return (container.duration or 0) / av.time_base if name in LENGTH_STATING_FORMATS else 0
