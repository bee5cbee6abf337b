"""Cut VIDEO into pictures to label in LabelMe. Several videos may share one folder."""

from contextlib import ExitStack
from pathlib import Path

import click

from appliance.cli.options import PATH
from appliance.cli.terminal import say
from appliance.errors import ThereminError
from appliance.media.files import output_folder, staged
from tools.train.common.command import Tool


@click.command(cls=Tool, help=__doc__)
@click.argument("video", type=PATH)
@click.option("--out", type=PATH, required=True, metavar="DIR", help="The folder for the frames.")
@click.option(
    "--every-s",
    type=click.FloatRange(0.01, 3600),
    default=1.0,
    show_default=True,
    help="Seconds from one picture to the next.",
)
def main(video: Path, out: Path, every_s: float) -> None:
    from tqdm import tqdm

    from appliance.media.pictures import write_png
    from appliance.media.video import read_video

    count, next_s = 0, 0.0
    with output_folder(out), ExitStack() as unfinished:
        for frame, length_s in tqdm(read_video(video), unit=" frames", leave=False, disable=None):
            middle_s = frame.time_s + length_s / 2
            if middle_s < next_s:
                continue
            # Named by time, so that names sort in the order of filming.
            path = out / f"{video.stem}_{round(1000 * frame.time_s):08d}.png"
            if path.exists() or path.with_suffix(".json").exists():
                raise ThereminError(
                    f"{out} already has {path.stem}, and labels may rest on it. "
                    "Rename the video, or name another folder."
                )
            write_png(unfinished.enter_context(staged([path]))[path], frame.bgr)
            count, next_s = count + 1, (middle_s // every_s + 1) * every_s
    say(f"Wrote {count} {'picture' if count == 1 else 'pictures'} into {out}.")
    say("Open that folder in LabelMe, and draw a polygon named `hand` round each hand.")


if __name__ == "__main__":
    main()
