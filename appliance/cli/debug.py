"""The --debug switch, which `theremin` takes before any command."""

import functools
import logging

import click


def _debug(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        ours = logging.getLogger("appliance")
        context.call_on_close(functools.partial(ours.setLevel, ours.level))
        ours.setLevel(logging.DEBUG)


DEBUG = click.option(
    "--debug",
    is_flag=True,
    envvar="THEREMIN_DEBUG",
    expose_value=False,
    callback=_debug,
    help="Log every step of live play and all that libraries print, without a limit.",
)
