"""`theremin demo`: drawn hands through the real model and estimators."""

from pathlib import Path

import click

from appliance.cli.options import with_settings
from appliance.cli.terminal import progress, say
from appliance.settings import Settings

FPS = 60
WAV, OVERLAY = Path("theremin-demo.wav"), Path("theremin-demo.mp4")


@click.command()
@with_settings
def demo(settings: Settings) -> None:
    """Film two drawn hands playing a tune, and play that film through the instrument.

    Writes theremin-demo.wav and theremin-demo.mp4 into the current folder. Of the settings, those
    under [vision] and [sound] apply: the hands play on the default field.
    """
    from appliance.demo import melody
    from appliance.demo.scene import film
    from appliance.media.take import Outputs, write_take
    from appliance.playback import play_frames

    settings = Settings(vision=settings.vision, sound=settings.sound)
    shots = ((frame, 1 / FPS) for frame in film(melody.placing, melody.DURATION_S, FPS))
    with progress(shots, round(melody.DURATION_S * FPS), "Playing") as frames:
        write_take(play_frames(frames, settings), Outputs(wav=WAV, overlay=OVERLAY), settings)
    say(f"Wrote {melody.TITLE} to {WAV}. {OVERLAY} also shows what the instrument saw.")
