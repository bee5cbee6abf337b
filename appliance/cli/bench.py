"""`theremin bench`: what this machine achieves in live play."""

import os

import click

from appliance.cli.options import with_settings
from appliance.settings import Camera, Settings


@click.command()
@click.option(
    "--seconds",
    type=click.IntRange(1, 86400),
    default=10,
    show_default=True,
    help="How long to measure.",
)
@click.option("--drawn", is_flag=True, help="Track drawn hands at 120 fps in place of the camera.")
@click.option("--audible", is_flag=True, help="Let it sound. By default the card gets silence.")
@with_settings
def bench(settings: Settings, seconds: int, drawn: bool, audible: bool) -> None:
    """Measure live play: frame rate, delay by stage, underruns.

    Hold both hands over the camera meanwhile, since tracking an empty picture costs less. With no
    camera plugged in, drawn hands are tracked.
    """
    from rich.console import Console

    from appliance.devices.camera import find_camera
    from appliance.devices.drawn import open_drawn_hands
    from appliance.service import measurement
    from appliance.service.supervisor import playing

    device = settings.camera.device
    no_camera = device == Camera().device and not os.path.exists(device)
    open_camera = open_drawn_hands if drawn or no_camera else find_camera(device)
    console = Console(highlight=False)
    with (
        console.status(f"Measuring for {seconds} s", refresh_per_second=4),
        playing(settings, open_camera, muted=not audible) as statuses,
    ):
        end = start = measurement.warmed_up(statuses)
        for status in measurement.lasting(statuses, start, seconds):
            end = status
    console.print(measurement.summary(start, end))
