"""`python -m tools.bench.compare REFEREE PHOTOS CLIPS`"""

from pathlib import Path

import click
import numpy as np

from appliance.media.video import read_video
from appliance.pipeline.offline import Moment, play_frames
from appliance.settings.schema import Settings
from tools.bench import command
from tools.bench.compare import chart, rival
from tools.bench.compare.race import Costs, race
from tools.bench.figures import Figure, markdown, summary
from tools.bench.referee import USUAL_VIBRATO_HZ, Referee, Run, Verdict, photo_option

OURS, THEIRS = "Ours", "MediaPipe"
GOAL_SHARE = 0.1


@click.command()
@click.argument("folder", metavar="REFEREE", type=command.FOLDER)
@click.argument("photos", type=command.FOLDER)
@click.argument("clips", type=command.KEPT_FOLDER)
@photo_option
@command.plot_option
def main(
    folder: Path, photos: Path, clips: Path, names: tuple[str, ...], plot: Path | None
) -> None:
    """CPU time and feel of ours and MediaPipe Hands. Exits with 1 if the CPU goal is missed.

    The plot shows the first photo.
    """
    referee = Referee(folder, photos, clips)
    runs = [Run(name, "full", USUAL_VIBRATO_HZ) for name in names]
    costs, verdicts = [], []
    for run in runs:
        cost, verdict = _compare(referee, run)
        print(f"{run}: ours {cost.ours_ms:.2f} ms, MediaPipe {cost.rival_ms:.2f} ms", flush=True)
        costs.append(cost)
        verdicts.append(verdict)
    mean = Costs(*np.nanmean(costs, axis=0))
    share = Figure("cpu_share_of_mediapipe", mean.ours_ms / mean.rival_ms, most=GOAL_SHARE)
    feel = summary({name: [run[name].figures for run in verdicts] for name in (OURS, THEIRS)})
    print("", _cost_table(mean), share, feel, sep="\n\n")
    if plot:
        chart.draw(referee, runs[0], {name: own.cents for name, own in verdicts[0].items()}, plot)
    raise SystemExit(not share.holds)


def _compare(referee: Referee, run: Run) -> tuple[Costs, dict[str, Verdict]]:
    settings, script = Settings(), referee.performance
    clip, delay_s = referee.clip(run), referee.delay_ms(run.goals) / 1000
    frames = (frame for frame, _ in read_video(clip))
    costs, readings = race(frames, (script.ENTER, script.LEAVE), settings, delay_s)

    # File play repeats exactly, so this is the sound of the run that was timed.
    played = play_frames(read_video(clip), settings, delay_s)
    ours = np.concatenate([made for made in played if not isinstance(made, Moment)]).astype(float)
    # A hull of landmarks is not a hand's area, so MediaPipe is told the size of the held note.
    held = [r.size for r in readings if script.HOLD[0] <= r.time_s < script.HOLD[1] and r.size > 0]
    size_gain = script.HAND_SIZE / np.median(held) if held else 1.0
    sounds = {OURS: ours, THEIRS: rival.sound(readings, size_gain, settings, delay_s, script.END)}
    rate_hz = settings.sound.rate_hz
    return costs, {name: referee.judge(run, own, rate_hz) for name, own in sounds.items()}


def _cost_table(cost: Costs) -> str:
    rows = [
        ("Decoded frame to controls, ms", f"{cost.ours_ms:.3f}", f"{cost.rival_ms:.3f}"),
        (f"Of that, the network at {cost.network_hz:.1f} Hz, ms", f"{cost.network_ms:.3f}", ""),
        ("Besides, controls to samples, ms", f"{cost.renderer_ms:.3f}", ""),
        (
            "Frames with both hands tracked",
            f"{cost.ours_tracked_percent:.1f}%",
            f"{cost.rival_tracked_percent:.1f}%",
        ),
    ]
    return markdown(("For each frame, all threads", OURS, THEIRS), rows)


if __name__ == "__main__":
    command.run(main)
