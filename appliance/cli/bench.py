"""`theremin bench`: what this machine achieves in live play."""

import click

from appliance.cli.options import with_source
from appliance.settings.file.source import Source
from appliance.settings.schema.camera import Camera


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
@with_source
def bench(source: Source, seconds: int, drawn: bool, audible: bool) -> None:
    """Measure live play: frame rate, delay by stage, underruns.

    Hold both hands over the camera meanwhile, since tracking an empty picture costs less. With no
    camera plugged in, drawn hands are tracked.
    """
    from rich.console import Console

    from appliance.devices.camera.drawn_hands import open_drawn_hands
    from appliance.devices.camera.factory import any_camera, open_camera
    from appliance.service import benchmark

    no_camera = source.settings().camera.device == Camera().device and not any_camera()
    camera = open_drawn_hands if drawn or no_camera else open_camera
    console = Console(highlight=False)
    with (
        console.status(f"Measuring for {seconds} s", refresh_per_second=4),
        benchmark.measuring(source, camera, muted=not audible) as reports,
    ):
        end = start = benchmark.warmed_up(reports)
        for report in benchmark.lasting(reports, start, seconds):
            end = report
    console.print(benchmark.summary(start, end))
