"""`python -m tools.bench.compare PHOTOS CLIPS`"""

from pathlib import Path

import click
import numpy as np

from appliance.media.video import read_video
from appliance.pipeline.offline import Moment, play_frames
from appliance.settings.schema import Settings
from tools.bench import command
from tools.bench.compare import chart, rival
from tools.bench.compare.cpu_time import Costs, measure_costs
from tools.bench.figures import Figure, markdown, summary
from tools.bench.referee import performance as script
from tools.bench.referee.feel import FeelRun, Verdict, photo_option
from tools.bench.referee.goals import GOALS
from tools.bench.referee.real import OURS, THEIRS

GOAL_SHARE = 0.1


@click.command()
@click.argument("photos", type=command.FOLDER)
@click.argument("clips", type=command.KEPT_FOLDER)
@photo_option
@command.plot_option
def main(photos: Path, clips: Path, names: tuple[str, ...], plot: Path | None) -> None:
    """CPU time and feel of ours and MediaPipe Hands. Exits with 1 if the CPU goal is missed.

    The plot shows the first photo.
    """
    runs = [FeelRun(name, "full") for name in names]
    costs, verdicts = [], []
    for run in runs:
        cost, verdict = _compare(run, run.clip(photos, clips))
        print(f"{run}: ours {cost.ours_ms:.2f} ms, MediaPipe {cost.rival_ms:.2f} ms", flush=True)
        costs.append(cost)
        verdicts.append(verdict)
    mean = Costs(*np.nanmean(costs, axis=0))
    share = Figure("cpu_share_of_mediapipe", mean.ours_ms / mean.rival_ms, most=GOAL_SHARE)
    feel = summary({name: [run[name].figures for run in verdicts] for name in (OURS, THEIRS)})
    print("", _cost_table(mean), share, feel, sep="\n\n")
    if plot:
        chart.draw(runs[0], {name: own.cents for name, own in verdicts[0].items()}, plot)
    raise SystemExit(not share.holds)


def _compare(run: FeelRun, clip: Path) -> tuple[Costs, dict[str, Verdict]]:
    settings, delay_s = Settings(), GOALS[run.goals].delay_ms / 1000
    frames = (frame for frame, _ in read_video(clip))
    costs, readings = measure_costs(frames, (script.ENTER_S, script.LEAVE_S), settings, delay_s)

    # File play repeats exactly, so this is the sound of the run that was timed.
    played = play_frames(read_video(clip), settings, delay_s)
    ours = np.concatenate([made for made in played if not isinstance(made, Moment)]).astype(float)
    # A hull of landmarks is not a hand's area, so MediaPipe is told the size of the held note.
    held = [
        r.size for r in readings if script.HOLD_S[0] <= r.time_s < script.HOLD_S[1] and r.size > 0
    ]
    size_gain = script.HAND_SIZE / np.median(held) if held else 1.0
    sounds = {OURS: ours, THEIRS: rival.sound(readings, size_gain, settings, delay_s, script.END_S)}
    rate_hz = settings.sound.rate_hz
    return costs, {name: run.judge(own, rate_hz) for name, own in sounds.items()}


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
