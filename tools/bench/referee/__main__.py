"""`python -m tools.bench.referee masks|empty|feel|scenes|real ...`"""

import math
import tempfile
from pathlib import Path

import click

from appliance.errors import ThereminError
from tools.bench import command
from tools.bench.figures import markdown, report, summary
from tools.bench.referee import masks, real, scene_faults, scenes
from tools.bench.referee.feel import FeelRun, photo_option, sound_of
from tools.bench.referee.goals import GOALS
from tools.bench.referee.performance import USUAL_VIBRATO_HZ, mirrored, write_clip
from tools.bench.referee.photos import read_photo

PORTRAIT = "validation_empty/face_expression_x_sex_r4c3.jpg"


@click.group()
def main() -> None:
    """Judge the `theremin` command from outside. Exits with 1 if a goal is missed."""


def _report(values: dict[str, float]) -> None:
    raise SystemExit(not report(GOALS["full"].figures(values)))


@main.command("masks")
@click.argument("photos", type=command.FOLDER)
def judge_masks(photos: Path) -> None:
    """Masks against a folder of LabelMe photos."""
    _report(masks.labelled_figures(photos))


@main.command("empty")
@click.argument("pictures", type=command.FOLDER)
def judge_empty(pictures: Path) -> None:
    """False hands in a folder of JPEGs that show none."""
    _report(masks.empty_figures(pictures))


@main.command("feel")
@click.argument("photos", type=command.FOLDER)
@click.argument("clips", type=command.KEPT_FOLDER)
@photo_option
@click.option(
    "--goals",
    multiple=True,
    type=click.Choice(GOALS),
    default=tuple(GOALS),
    help="Use only this goal set. May be repeated.",
)
@click.option("--vibrato-hz", multiple=True, type=click.IntRange(3, 12), help="May be repeated.")
def judge_feel(
    photos: Path,
    clips: Path,
    names: tuple[str, ...],
    goals: tuple[str, ...],
    vibrato_hz: tuple[int, ...],
) -> None:
    """Pitch and level against photographed hands that move along known paths."""
    all_hold = True
    for goal_set in goals:
        fps, delay_ms, _ = GOALS[goal_set]
        vibratos_hz = vibrato_hz or ((5, 6, 7) if goal_set == "full" else (USUAL_VIBRATO_HZ,))
        results, held = [], 0
        for run in (FeelRun(name, goal_set, hz) for name in names for hz in vibratos_hz):
            results.append(run.judge(*sound_of(run.clip(photos, clips), delay_ms)).figures)
            missed = [figure for figure in results[-1] if not figure.holds]
            print(
                f"{run}:" if missed else f"{run}: every goal holds", *missed, sep="\n  ", flush=True
            )
            held += not missed
        print(f"\n`{goal_set}`, {fps} fps with a delay of {delay_ms:g} ms:", end=" ")
        print(f"every goal holds in {held} of {len(results)} runs.\n\n{summary({'': results})}\n")
        all_hold &= held == len(results)
    raise SystemExit(not all_hold)


@main.command("scenes")
@click.argument("photos", type=command.FOLDER)
@click.argument("names", nargs=-1, type=click.Choice(scenes.SCENES))
@click.option("--photo", default="ml02020", show_default=True, metavar="NAME")
@click.option("--face", type=Path, help=f"A portrait. By default PHOTOS/../{PORTRAIT}.")
@click.option("--keep", type=command.KEPT_FOLDER, help="Keep the clips in this folder.")
def judge_scenes(
    photos: Path, names: tuple[str, ...], photo: str, face: Path | None, keep: Path | None
) -> None:
    """Sound under shadows, blur, changing light and the like. By default, every scene."""
    labelled, failed = read_photo(photos / f"{photo}.json"), 0
    for name in names or scenes.SCENES:
        scene = scenes.SCENES[name]
        frames = scenes.frames(labelled, scene, face or photos.absolute().parent / PORTRAIT)
        with tempfile.TemporaryDirectory() as scratch:
            clip = Path(keep or scratch, f"{name}.avi")
            clip.parent.mkdir(parents=True, exist_ok=True)
            write_clip(clip, mirrored(frames), scene.fps)
            faults = scene_faults.faults(scene, *sound_of(clip, scene_faults.DELAY_MS))
        print(f"{name:16}{'; '.join(faults) or 'holds'}", flush=True)
        failed += bool(faults)
    _report({"scenes_failed": failed})


@main.command("real")
@click.argument("folder", metavar="REAL_CLIPS", type=command.FOLDER)
@click.option("--only", default="", metavar="PREFIX", help="Use the clips whose names begin so.")
@click.option("--mediapipe", is_flag=True, help="Score MediaPipe Hands too, in its environment.")
def judge_real(folder: Path, only: str, mediapipe: bool) -> None:
    """Repeatability and CPU time on video of real hands. The goals apply to our tracker."""
    trackers = [real.OURS, real.THEIRS] if mediapipe else [real.OURS]
    clips = sorted(folder.glob(f"{only}*.mp4"))
    if not clips:
        raise ThereminError(f"{folder} has no {only}*.mp4. See docs/data.md.")
    measured = {}
    for clip in clips:
        click.echo(f"Playing {clip.name}", err=True)
        measured[clip.stem] = [real.measure(clip, trackers)]
    measured["All"] = [own for (own,) in measured.values()]
    rows = {
        (title, tracker): real.figures([clip[tracker] for clip in group])
        for title, group in measured.items()
        for tracker in trackers
    }
    total = GOALS["full"].figures(rows["All", real.OURS])
    cells = [
        [*key, *(f"{v:.2f}".replace("nan", "") for v in row.values())] for key, row in rows.items()
    ]
    cells.append(["Goal", "", *(figure.goal for figure in total)])
    print(markdown(["Clip", "Tracker", *(f"`{figure.name}`" for figure in total)], cells))
    # Only clips before a blue screen have a known edge.
    scored = [f for f in total if not (f.name.startswith("keyed") and math.isnan(f.value))]
    missed = [figure for figure in scored if not figure.holds]
    print("" if missed else "\nEvery goal holds.", *missed, sep="\n")
    raise SystemExit(bool(missed))


if __name__ == "__main__":
    command.run(main)
