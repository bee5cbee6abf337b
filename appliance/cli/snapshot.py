"""`theremin snapshot`: one annotated frame from the running instrument."""

from pathlib import Path

import click

from appliance.cli.options import FORCE, PATH
from appliance.cli.terminal import say
from appliance.errors import ThereminError
from appliance.media.output_kinds import SNAPSHOT
from appliance.media.overwrite import drafted
from appliance.service.control.client import Client, connected
from appliance.service.control.protocol import FrameView, Status, Subsystem

TIMEOUT_S = 10


@click.command()
@click.argument("out", type=PATH, metavar="OUT.png")
@FORCE
def snapshot(out: Path, force: bool) -> None:
    """Save what the camera sees, with the hands, the field and the note drawn on it."""
    if out.suffix.lower() != ".png":
        raise click.UsageError(f"The snapshot is a PNG, so end its name in .png, unlike {out}.")
    with drafted([(out, SNAPSHOT)], force=force) as drafts:
        with connected() as client:
            view = _next_view(client)

        from appliance.media.annotate import annotate
        from appliance.media.pictures import write_png
        from appliance.service.control.views import unpack

        write_png(drafts[out], annotate(*unpack(view)))
    say(f"Wrote {out}.")


def _next_view(client: Client) -> FrameView:
    began_s = None
    for reply in client.watch(views_hz=10):
        if isinstance(reply, FrameView):
            return reply
        if isinstance(reply, Status):
            began_s = began_s or reply.uptime_s
            for fault in reply.faults:
                if fault.part == Subsystem.CAMERA and not reply.camera:
                    raise ThereminError(f"There is no picture. {' '.join(fault.message.split())}")
            if reply.uptime_s - began_s > TIMEOUT_S:
                break
    raise ThereminError("The camera sends no picture. Run `theremin doctor`.")
