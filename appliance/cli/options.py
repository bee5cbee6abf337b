"""Options that several commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from appliance.settings_load import load_settings

# Whoever opens a path checks it, and can say more about the cure than click would.
PATH = click.Path(path_type=Path, readable=False)


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Add --config and --set to a command, which receives the result as `settings`."""

    @click.option("--config", type=PATH, metavar="FILE", help="Read settings from a TOML file.")
    @click.option(
        "--set",
        "assignments",
        multiple=True,
        metavar="SECTION.KEY=VALUE",
        help="Change one setting. May be repeated, and wins over --config.",
    )
    @functools.wraps(command)
    def run(config: Path | None, assignments: tuple[str, ...], **arguments: Any) -> None:
        command(settings=load_settings(config, assignments), **arguments)

    return run
