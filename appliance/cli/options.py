"""Options that several commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from appliance.settings.file.source import Source

# The code that opens a path checks it, and gives a better hint than click would.
PATH = click.Path(path_type=Path, readable=False)
CONFIG = click.option(
    "--config", type=PATH, metavar="FILE", help="Use this TOML file instead of the usual one."
)
FORCE = click.option(
    "--force", is_flag=True, help="Also replace a file that is no earlier output of this kind."
)


def with_source(command: Callable[..., None]) -> Callable[..., None]:
    """Add --config, --preset and --set to a command, which receives them as `source`."""

    @CONFIG
    @click.option("--preset", metavar="NAME", help="Apply a preset. It wins over the file.")
    @click.option(
        "--set",
        "assignments",
        multiple=True,
        metavar="SECTION.KEY=VALUE",
        help="Change one setting. May be repeated, and wins over the rest.",
    )
    @functools.wraps(command)
    def run(
        config: Path | None, preset: str | None, assignments: tuple[str, ...], **arguments: Any
    ) -> None:
        command(source=Source(config, assignments, preset), **arguments)

    return run


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """The same options, for a command that reads them once and receives `settings`."""

    @with_source
    @functools.wraps(command)
    def run(source: Source, **arguments: Any) -> None:
        command(settings=source.settings(), **arguments)

    return run
