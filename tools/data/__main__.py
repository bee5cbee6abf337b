"""`python -m tools.data DATA [FOLDER]...`"""

from pathlib import Path

import click

from appliance.errors import ThereminError
from tools.data.build import build
from tools.data.manifest import read_manifest

MANIFEST = read_manifest()


@click.command()
@click.argument("data", type=click.Path(file_okay=False, path_type=Path))
@click.argument("folders", nargs=-1, type=click.Choice(MANIFEST), metavar="[FOLDER]...")
@click.option(
    "--base-url", default="https://github.com", show_default=True, help="Clone from here."
)
def main(data: Path, folders: tuple[str, ...], base_url: str) -> None:
    """Build the folders that DATA lacks, by default all. Exits with 1 if any of them fails."""
    if not data.exists():
        data.mkdir(parents=True)
        (data / ".gitignore").write_text("*\n")  # some of the pictures may not be published
    failed = False
    for name in folders or MANIFEST:
        try:
            if not (data / name).exists():
                build(data / name, MANIFEST[name], base_url, data / ".clones")
            click.echo(f"{name}: {sum(path.is_file() for path in (data / name).rglob('*'))} files")
        except (ThereminError, OSError) as error:
            click.echo(f"{name} was not built. {error}", err=True)
            failed = True
    raise SystemExit(failed)


if __name__ == "__main__":
    main()
