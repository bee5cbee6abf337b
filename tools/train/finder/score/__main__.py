"""Print the model card's tables for MODEL, an int8 .tflite; the default is the shipped one."""

from pathlib import Path

import click

from appliance.cli.options import PATH
from appliance.errors import ThereminError
from tools.train.common.command import Tool


@click.command(cls=Tool, help=__doc__)
@click.argument("model", type=PATH, required=False)
@click.option("--labels", type=PATH, metavar="DIR", help="Score on this LabelMe folder.")
@click.option("--label", "names", multiple=True, metavar="NAME", help="Another name for a hand.")
@click.option(
    "--checkpoint", type=PATH, metavar="FILE", help="Compare with this float checkpoint on DIR."
)
@click.option(
    "--public", type=PATH, nargs=2, metavar="DATA CACHE", help="Score on the set-aside photos."
)
def main(
    model: Path | None,
    labels: Path | None,
    names: tuple[str, ...],
    checkpoint: Path | None,
    public: tuple[Path, Path] | None,
) -> None:
    from appliance.vision.detection.network import Network
    from tools.train.data.labelling.labelme import read_folder
    from tools.train.data.public import check_public
    from tools.train.finder.score.tables import labelled_tables, recall_table, set_aside_tables

    if not labels and (checkpoint or not public):
        raise ThereminError("There are no labelled photos to score on. Add --labels DIR.")
    if public:
        check_public(*public)
    network, float_network = Network(str(model or "")), None
    if checkpoint:
        from tools.train.finder.checkpoint import FloatNetwork

        float_network = FloatNetwork(checkpoint)
    if labels:
        click.echo("\n".join(labelled_tables(network, float_network, read_folder(labels, names))))
    if public:
        click.echo("\n".join([*set_aside_tables(network, *public), recall_table(network, *public)]))


if __name__ == "__main__":
    main()
