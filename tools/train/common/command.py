"""What the training and conversion commands share: refusals in a line or two."""

import os
from typing import Any

import click

from appliance.cli.terminal import say
from appliance.errors import ThereminError

# Each library reads its setting once, as it is imported.
os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")


class Tool(click.Command):
    """Commands import torch and TensorFlow last, so that bad input is refused without the wait."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            say(error.format_message(), f"See `{ctx.command_path} --help`.", err=True)
            ctx.exit(error.exit_code)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ThereminError as error:
            say(str(error), err=True)
        except ModuleNotFoundError as error:
            cure = "Use the training environment that docs/training.md describes."
            say(f"{error.name} is not installed. {cure}", err=True)
        ctx.exit(1)
