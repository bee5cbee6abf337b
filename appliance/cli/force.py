"""The option of every command that writes a file."""

import click

FORCE = click.option(
    "--force", is_flag=True, help="Also replace a file that is no earlier output of this kind."
)
