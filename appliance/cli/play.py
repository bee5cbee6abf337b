"""`theremin play`: live, or from a video to files."""

from pathlib import Path

import click

from appliance.cli.debug import DEBUG
from appliance.cli.options import FORCE, PATH, with_source
from appliance.cli.terminal import progress, say
from appliance.media.files import named_as
from appliance.settings.file.source import Source

LONGEST_DELAY_MS = 1000


@click.command()
@click.argument("video", type=PATH, required=False)
@click.option("--wav", type=PATH, metavar="OUT.wav", help="Write the sound.")
@click.option("--stereo", is_flag=True, help="Spread the WAV's delay and reverb to left and right.")
@click.option("--trace", type=PATH, metavar="OUT.csv", help="Write a row for each frame.")
@click.option(
    "--overlay",
    type=PATH,
    metavar="OUT.mp4",
    help="Write the video with its sound, and with masks, note and volume drawn on it.",
)
@click.option("--midi", type=PATH, metavar="OUT.mid", help="Write the notes as a MIDI file.")
@click.option(
    "--delay",
    "delay_ms",
    type=float,
    default=0.0,
    metavar="MS",
    help=f"A frame first affects the sound this long after its timestamp (0 to {LONGEST_DELAY_MS}, "
    "default 0). Stands for camera, computing and sound buffer.",
)
@click.option(
    "--calibration", type=PATH, metavar="FILE", help="Play VIDEO on this calibration's field."
)
@FORCE
@DEBUG
@with_source
def play(
    video: Path | None,
    wav: Path | None,
    stereo: bool,
    trace: Path | None,
    overlay: Path | None,
    midi: Path | None,
    delay_ms: float,
    calibration: Path | None,
    force: bool,
    source: Source,
) -> None:
    """Turn VIDEO into sound, or with no VIDEO play live until Ctrl-C."""
    if stereo and not wav:
        raise click.UsageError("--stereo goes with --wav. Live play is stereo already.")
    if video is None:
        if wav or trace or overlay or midi or delay_ms or calibration or force:
            raise click.UsageError(
                "--wav, --trace, --overlay, --midi, --delay, --calibration and --force "
                "need a VIDEO to play."
            )
        from appliance.cli.live import play_live

        play_live(source)
        return
    if not (wav or trace or overlay or midi):
        raise click.UsageError(
            "Say where the result goes: add --wav, --trace, --overlay or --midi."
        )
    if not 0 <= delay_ms <= LONGEST_DELAY_MS:  # click.FloatRange would accept NaN
        raise click.UsageError(f"--delay must be from 0 to {LONGEST_DELAY_MS} milliseconds.")
    if wav and wav.suffix.lower() != ".wav" and named_as(wav, "audio", "video"):
        raise click.UsageError(f"The sound is a WAV, so end its name in .wav, unlike {wav}.")
    if overlay and overlay.suffix.lower() != ".mp4":
        raise click.UsageError(f"The overlay is an MP4, so end its name in .mp4, unlike {overlay}.")

    from appliance.media.container import count_frames
    from appliance.media.export import Outputs, write_take
    from appliance.media.take_replay import setups_for
    from appliance.media.video import read_video
    from appliance.pipeline.offline import play_frames
    from appliance.storage.versioned_json import read_calibration

    outputs, delay_s = Outputs(wav, trace, overlay, midi), delay_ms / 1000
    field = read_calibration(calibration) if calibration else None
    frame_count = count_frames(video)
    ((settings, field, _), *changes), message = setups_for(video, source, field)
    inputs = [path for path in (video, calibration, source.named) if path]
    with progress(read_video(video), frame_count, "Playing") as frames:
        events = play_frames(frames, settings, delay_s, field, changes, stereo)
        summary = write_take(events, outputs, settings, inputs, delay_s, field, changes, force)
    say(
        f"Wrote {', '.join(str(path) for path in outputs if path)}: {summary.length_s:.1f} s, "
        f"two hands in {summary.tracked_frames} of {summary.frames} frames."
    )
    if message:
        say(message)
    if summary.tracked_frames == 0:
        say("It is silent: sound needs exactly two hands. --overlay shows what was seen.", err=True)
