"""`theremin demo`: drawn hands through the real model and estimators."""

from pathlib import Path

import click
from msgspec.structs import replace

from appliance.cli.options import FORCE, with_source
from appliance.cli.terminal import progress, say
from appliance.settings.file.source import Source
from appliance.settings.schema import Settings

FPS = 60
WAV, OVERLAY = Path("theremin-demo.wav"), Path("theremin-demo.mp4")


@click.command()
@FORCE
@click.option(
    "--remote", is_flag=True, help="Play live instead, and show the phone's page to this browser."
)
@with_source
def demo(force: bool, remote: bool, source: Source) -> None:
    """Film two drawn hands playing a tune, and play that film through the instrument.

    Writes theremin-demo.wav and theremin-demo.mp4 into the current folder. The hands play on the
    default field, whatever the settings say of its place and notes.
    """
    if remote:
        from appliance.cli.remote import invite
        from appliance.remote.demo import show

        show(source, invite)
    else:
        _write_files(source.settings(), force)


def _write_files(settings: Settings, force: bool) -> None:
    from appliance.demo import melody
    from appliance.demo.scene import film
    from appliance.media.export import Outputs, write_take
    from appliance.pipeline.offline import play_frames

    plain = Settings()
    tuning = replace(
        settings.tuning, lowest=plain.tuning.lowest, highest=plain.tuning.highest, linearity=0.0
    )
    settings = replace(
        settings, camera=plain.camera, pitch=plain.pitch, volume=plain.volume, tuning=tuning
    )
    shots = ((frame, 1 / FPS) for frame in film(melody.placing, melody.DURATION_S, FPS))
    with progress(shots, round(melody.DURATION_S * FPS), "Playing") as frames:
        outputs = Outputs(wav=WAV, overlay=OVERLAY)
        write_take(play_frames(frames, settings), outputs, settings, force=force)
    say(f"Wrote {melody.TITLE} to {WAV}. {OVERLAY} also shows what the instrument saw.")
