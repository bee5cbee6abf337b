"""`theremin segment`: pictures to hand masks."""

from pathlib import Path

import click

from appliance.cli.options import FORCE, PATH, with_settings
from appliance.cli.terminal import counted, progress, say
from appliance.errors import ThereminError
from appliance.settings.schema import Settings


@click.command()
@click.argument("pictures", type=PATH, nargs=-1, required=True, metavar="PICTURE...")
@click.option("--out", type=PATH, required=True, metavar="DIR", help="The folder for the masks.")
@FORCE
@with_settings
def segment(pictures: tuple[Path, ...], out: Path, force: bool, settings: Settings) -> None:
    """Write DIR/<stem>.png for each PICTURE: 255 on hands, 0 elsewhere, not mirrored."""
    from appliance.media.files import check_input, output_folder
    from appliance.media.output_kinds import MASK
    from appliance.media.overwrite import drafted
    from appliance.media.pictures import read_picture, write_png
    from appliance.vision.detection.network import Network
    from appliance.vision.detection.search import hand_mask

    sources: dict[Path, Path] = {}
    for picture in pictures:
        check_input(picture, "picture")
        mask = out / f"{picture.stem}.png"
        if not sources.setdefault(mask, picture).samefile(picture):
            raise ThereminError(
                f"{sources[mask]} and {picture} would both become {mask}. "
                "Rename one, or segment them into separate folders."
            )
    network = Network(settings.vision.model)
    with (
        output_folder(out),
        drafted([(mask, MASK) for mask in sources], pictures, force) as drafts,
        progress(sources.items(), len(sources), "Segmenting") as pairs,
    ):
        for mask, picture in pairs:
            write_png(drafts[mask], hand_mask(network, read_picture(picture)))
    say(f"Wrote {counted(len(sources), 'mask')} into {out}.")
