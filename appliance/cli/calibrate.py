"""`theremin calibrate`: with prompts on the running instrument, or from a recording."""

from contextlib import suppress
from pathlib import Path

import click

from appliance.calibration.geometry import Calibration, CalibrationStep
from appliance.cli.options import FORCE, PATH, with_source
from appliance.cli.terminal import progress, say
from appliance.commands import AdoptCalibration, Calibrate, CancelCalibration, ResetCalibration
from appliance.errors import ThereminError
from appliance.service.control.client import NotRunning, connected
from appliance.service.control.protocol import Status
from appliance.settings.file.source import Source
from appliance.storage.paths import app_paths
from appliance.storage.versioned_json import replace_stored, write_stored


@click.command()
@click.argument("video", type=PATH, required=False)
@click.option(
    "--out",
    type=PATH,
    metavar="FILE",
    help="Only write the result of a VIDEO here, for `theremin play VIDEO --calibration FILE`.",
)
@click.option("--reset", is_flag=True, help="Go back to the field that the settings give.")
@click.option("--undo", is_flag=True, help="Bring back the calibration that was reset.")
@FORCE
@with_source
def calibrate(
    video: Path | None, out: Path | None, reset: bool, undo: bool, force: bool, source: Source
) -> None:
    """Fit the playing field to two poses of your hands, held now or shown in VIDEO."""
    if (video is not None) + reset + undo > 1:
        raise click.UsageError("Give only one of VIDEO, --reset and --undo.")
    if video is None and (out or source != Source()):
        raise click.UsageError("--out, --config, --preset and --set need a VIDEO.")
    if force and not out:
        raise click.UsageError("--force needs --out.")
    if video is not None:
        _from_video(video, out, force, source)
    elif reset or undo:
        with connected() as client:
            say(client.ask(ResetCalibration(undo)))
    else:
        _with_prompts()


def _with_prompts() -> None:
    try:
        with connected() as client:
            client.ask(Calibrate())
            shown = None
            for status in client.watch():
                if not isinstance(status, Status) or status.progress is None:
                    continue
                if status.progress.step == CalibrationStep.REFUSED:
                    raise ThereminError(status.progress.message)
                if status.progress != shown:
                    shown = status.progress
                    say(f"Calibrated. {shown.message}" if shown.calibration else shown.message)
                if status.progress.ended:
                    return
    except (KeyboardInterrupt, SystemExit):
        # This needs a new connection, since statuses are queued on the first.
        with suppress(ThereminError), connected() as client:
            client.ask(CancelCalibration())
        raise


def _from_video(video: Path, out: Path | None, force: bool, source: Source) -> None:
    from appliance.calibration.poses import summary
    from appliance.media.output_kinds import CALIBRATION
    from appliance.media.overwrite import drafted

    if out:
        inputs = [path for path in (video, source.named) if path]
        with drafted([(out, CALIBRATION)], inputs, force) as drafts:
            calibration = _learn(video, source)
            write_stored(drafts[out], calibration)
        say(f"Wrote {out}. The {summary(calibration)}.")
        return
    calibration = _learn(video, source)
    try:
        with connected() as client:
            message = client.ask(AdoptCalibration(calibration))
    except NotRunning:
        message = f"Wrote {app_paths().calibration}."
        if kept := replace_stored(app_paths().calibration, Calibration, calibration):
            message += f" The one before, which this version cannot read, is kept as {kept.name}."
    say(f"Calibrated. The {summary(calibration)}.", message)


def _learn(video: Path, source: Source) -> Calibration:
    from appliance.calibration.from_video import from_recording
    from appliance.calibration.poses import BadPoses
    from appliance.media.container import count_frames
    from appliance.media.video import read_video
    from appliance.pipeline.frames_to_motion import survey

    settings = source.settings()
    with progress(read_video(video), count_frames(video), "Calibrating") as frames:
        try:
            surveys = survey((frame for frame, _ in frames), settings)
            return from_recording(surveys, settings.volume.reversed)
        except BadPoses as poor:
            raise ThereminError(f"{video} gives no calibration. {poor}") from None
